-- EDA's schema, version 1. Times are milliseconds since 1970-01-01 UTC.
-- Names are binary, because the text collations ignore case or trailing spaces.

-- The versions that have been applied.
create table if not exists eda_schema (
    version integer not null,
    primary key (version)
) engine = InnoDB default charset = utf8mb4;

-- Whoever appends to the log locks the row named log.
create table if not exists eda_lock (
    name varchar(20) not null,
    primary key (name)
) engine = InnoDB default charset = utf8mb4;

-- Committed events that the relay hasn't moved yet.
create table if not exists eda_outbox (
    id bigint not null auto_increment,
    application varbinary(1200) not null,
    created_at bigint not null,
    destination varbinary(765) not null,
    event_key varbinary(765),
    event_type varbinary(765) not null,
    event_id varbinary(765) not null,
    body longblob not null,
    primary key (id),
    index eda_outbox_order_idx (application, id)
) engine = InnoDB default charset = utf8mb4;

-- Events that enter the outbox when they are due.
create table if not exists eda_delayed (
    id bigint not null auto_increment,
    application varbinary(1200) not null,
    due_at bigint not null,
    destination varbinary(765) not null,
    event_key varbinary(765),
    event_type varbinary(765) not null,
    event_id varbinary(765) not null,
    body longblob not null,
    primary key (id),
    index eda_delayed_due_idx (application, due_at, id)
) engine = InnoDB default charset = utf8mb4;

-- Which instance relays an application's outbox to a broker.
create table if not exists eda_relay (
    application varbinary(1200) not null,
    owner varchar(36),
    expires_at bigint not null,
    primary key (application)
) engine = InnoDB default charset = utf8mb4;

-- The providers that an application used at its last start. The empty destination stands for all the others.
create table if not exists eda_route (
    application varbinary(1200) not null,
    destination varbinary(765) not null,
    provider varchar(40) not null,
    primary key (application, destination)
) engine = InnoDB default charset = utf8mb4;

-- Destinations that have settings of their own. A null retention is the default one.
create table if not exists eda_destination (
    namespace varbinary(765) not null,
    name varbinary(765) not null,
    partitions integer not null,
    retention_ms bigint,
    primary key (namespace, name)
) engine = InnoDB default charset = utf8mb4;

-- Every event, at consecutive positions. The last row is never pruned, since it gives the next position.
create table if not exists eda_log (
    pos bigint not null,
    namespace varbinary(765) not null,
    part integer not null,
    arrived_at bigint not null,
    destination varbinary(765) not null,
    event_key varbinary(765),
    event_type varbinary(765) not null,
    event_id varbinary(765) not null,
    body longblob not null,
    primary key (pos)
) engine = InnoDB default charset = utf8mb4;

-- How far pruning and compaction have come in a destination. The incarnation tells this log from any other.
create table if not exists eda_loss (
    namespace varbinary(765) not null,
    destination varbinary(765) not null,
    incarnation varchar(8) not null,
    pruned_to bigint not null,
    compacted_to bigint not null,
    primary key (namespace, destination)
) engine = InnoDB default charset = utf8mb4;

-- Where the last event of each compaction key is. Keys are stored as digests.
create table if not exists eda_slot (
    slot varbinary(22) not null,
    entity varbinary(22) not null,
    pos bigint not null,
    primary key (slot),
    index eda_slot_entity_idx (entity)
) engine = InnoDB default charset = utf8mb4;

-- How far a group has read a partition, and which instance holds the lease on it.
create table if not exists eda_cursor (
    consumer_group varbinary(1200) not null,
    part integer not null,
    namespace varbinary(765) not null,
    pos bigint not null,
    owner varchar(36),
    expires_at bigint not null,
    primary key (consumer_group, part)
) engine = InnoDB default charset = utf8mb4;

-- The instances among which a group's partitions are shared.
create table if not exists eda_member (
    consumer_group varbinary(1200) not null,
    instance varchar(36) not null,
    expires_at bigint not null,
    primary key (consumer_group, instance)
) engine = InnoDB default charset = utf8mb4;

-- Each instance's listeners, as JSON.
create table if not exists eda_roster (
    consumer_group varbinary(1200) not null,
    instance varchar(36) not null,
    revision varchar(36) not null,
    listeners longblob not null,
    started_at bigint not null,
    expires_at bigint not null,
    primary key (consumer_group, instance)
) engine = InnoDB default charset = utf8mb4;

-- The listeners that an operator has paused. The empty name stands for a whole group, while it is being reset.
create table if not exists eda_pause (
    consumer_group varbinary(1200) not null,
    listener varbinary(765) not null,
    expires_at bigint not null,
    primary key (consumer_group, listener)
) engine = InnoDB default charset = utf8mb4;

-- What each instance with Spring Boot's actuator says of itself, as JSON.
create table if not exists eda_report (
    namespace varbinary(765) not null,
    instance varchar(36) not null,
    report longblob not null,
    expires_at bigint not null,
    primary key (namespace, instance)
) engine = InnoDB default charset = utf8mb4;

-- Retries, the events held behind them, and dead letters.
create table if not exists eda_parked (
    id bigint not null auto_increment,
    consumer_group varbinary(1200) not null,
    listener varbinary(765) not null,
    subscriber varbinary(765),
    chain_hash bigint,
    source varbinary(1200) not null,
    arrived_at bigint not null,
    state varchar(10) not null,
    due_at bigint,
    attempts integer not null,
    replayed boolean not null,
    exception_class varbinary(765),
    exception_message mediumtext,
    stack_trace mediumtext,
    failed_at bigint,
    destination varbinary(765) not null,
    event_key varbinary(765),
    event_type varbinary(765) not null,
    event_id varbinary(765) not null,
    body longblob not null,
    primary key (id),
    unique (event_id, listener, consumer_group),
    index eda_parked_chain_idx (chain_hash, id),
    index eda_parked_due_idx (consumer_group, listener, due_at),
    index eda_parked_cause_idx (consumer_group, state, listener, exception_class, failed_at),
    index eda_parked_state_idx (consumer_group, state, id)
) engine = InnoDB default charset = utf8mb4;

-- Which events the transactional listeners have handled.
create table if not exists eda_receipt (
    event_id varbinary(765) not null,
    listener varbinary(765) not null,
    consumer_group varbinary(1200) not null,
    created_at bigint not null,
    primary key (event_id, listener, consumer_group),
    index eda_receipt_age_idx (consumer_group, created_at)
) engine = InnoDB default charset = utf8mb4;

insert ignore into eda_lock (name) values ('log');
insert ignore into eda_schema (version) values (1);
