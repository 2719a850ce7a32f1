-- EDA's schema, from version 1 to version 2.

-- The names with which applications have started, and the names under which their progress is stored.
create table if not exists eda_application (
    namespace varchar_casesensitive(255) not null,
    given_group varchar_casesensitive(255) not null,
    given_name varchar_casesensitive(255) not null,
    stored_group varchar_casesensitive(255) not null,
    stored_name varchar_casesensitive(255) not null,
    primary key (namespace, given_group, given_name)
);

-- The group in which each of an application's listeners has last run. The owner is the application's own group.
create table if not exists eda_listener (
    namespace varchar_casesensitive(255) not null,
    owner varchar_casesensitive(255) not null,
    listener varchar_casesensitive(255) not null,
    listener_group varchar_casesensitive(255) not null,
    placed_at bigint not null,
    primary key (namespace, owner, listener)
);

-- The fields of an application's event classes at its last start, as JSON.
create table if not exists eda_shape (
    namespace varchar_casesensitive(255) not null,
    owner varchar_casesensitive(255) not null,
    shapes varbinary not null,
    primary key (namespace, owner)
);

-- Lets the relay pass over a failing destination, however many rows that has.
create index if not exists eda_outbox_destination_idx on eda_outbox (application, destination, id);

-- Up to when the instances of a group have used a listener's rate, in microseconds.
create table if not exists eda_rate (
    consumer_group varchar_casesensitive(400) not null,
    listener varchar_casesensitive(255) not null,
    reserved_until bigint not null,
    primary key (consumer_group, listener)
);

-- Each data subject's key, wrapped by the master key. A destroyed key keeps only its id, and the time.
create table if not exists eda_key (
    namespace varchar_casesensitive(255) not null,
    id varchar_casesensitive(22) not null,
    subject varchar_casesensitive(22) not null,
    wrapped varchar_casesensitive(8000),
    destroyed_at bigint,
    primary key (namespace, id),
    unique (namespace, subject)
);

create index if not exists eda_key_destroyed_idx on eda_key (namespace, destroyed_at);

-- Until when each instance counts as alive. After that, the others end its sessions.
create table if not exists eda_instance (
    id integer not null,
    expires_at bigint not null,
    primary key (id)
);

-- A row that has expired while this is true belongs to an instance that crashed.
alter table eda_roster add column if not exists running boolean default false not null;

-- How many attempts at the event were begun and never ended.
alter table eda_parked add column if not exists crashes integer default 0 not null;

merge into eda_schema (version) values (2);
