-- The tables of EDA's event store, sagas and projectors, version 1.

create table if not exists eda_cqrs_schema (
    version integer not null,
    primary key (version)
) engine = InnoDB default charset = utf8mb4;

-- Every stored event, for good. A stream is named namespace/type/id.
-- Where a transaction has drawn an id and rolled back, a reader fills the gap with a row whose stream is empty.
create table if not exists eda_event (
    id bigint not null auto_increment,
    stream varbinary(2100) not null,
    version bigint not null,
    destination varbinary(765) not null,
    event_key varbinary(765),
    event_type varbinary(765) not null,
    event_id varbinary(765) not null,
    body longblob not null,
    primary key (id),
    unique index eda_event_stream_idx (stream, version)
) engine = InnoDB default charset = utf8mb4;

-- Snapshots, sagas, their associations, and projectors' positions. The kind is a digest.
create table if not exists eda_document (
    kind varbinary(22) not null,
    id varbinary(1800) not null,
    content longblob not null,
    primary key (kind, id)
) engine = InnoDB default charset = utf8mb4;

-- A row to lock for each stream and lock key, named by a digest. For a stream, it has the last event.
create table if not exists eda_head (
    name varbinary(22) not null,
    version bigint default 0 not null,
    event_id varbinary(765),
    primary key (name)
) engine = InnoDB default charset = utf8mb4;

insert ignore into eda_cqrs_schema (version) values (1);
