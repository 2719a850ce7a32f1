-- EDA's schema, version 1. Times are milliseconds since 1970-01-01 UTC.

-- The versions that have been applied.
create table eda_schema (
    version integer not null,
    primary key (version)
);

-- Whoever appends to the log locks the row named log.
create table eda_lock (
    name varchar(20) not null,
    primary key (name)
);

-- Committed events that the relay hasn't moved yet. Ids must be drawn in order, so the sequence's cache stays 1.
create table eda_outbox (
    id bigint generated always as identity,
    application varchar(400) collate "C" not null,
    spread integer not null,
    created_at bigint not null,
    destination varchar(255) collate "C" not null,
    event_key varchar(255) collate "C",
    event_type varchar(255) collate "C" not null,
    event_id varchar(255) collate "C" not null,
    body bytea not null,
    primary key (application, id)
);

-- Events that enter the outbox when they are due.
create table eda_delayed (
    id bigint generated always as identity,
    application varchar(400) collate "C" not null,
    due_at bigint not null,
    destination varchar(255) collate "C" not null,
    event_key varchar(255) collate "C",
    event_type varchar(255) collate "C" not null,
    event_id varchar(255) collate "C" not null,
    body bytea not null,
    primary key (id)
);
create index eda_delayed_due_idx on eda_delayed (application, due_at, id);

-- Which instance relays an application's outbox to a broker.
create table eda_relay (
    application varchar(400) collate "C" not null,
    owner varchar(36),
    expires_at bigint not null,
    primary key (application)
);

-- The providers that an application used at its last start. The empty destination stands for all the others.
create table eda_route (
    application varchar(400) collate "C" not null,
    destination varchar(255) collate "C" not null,
    provider varchar(40) not null,
    primary key (application, destination)
);

-- Destinations that have settings of their own. A null retention is the default one.
create table eda_destination (
    namespace varchar(255) collate "C" not null,
    name varchar(255) collate "C" not null,
    partitions integer not null,
    retention_ms bigint,
    primary key (namespace, name)
);

-- Every event, at consecutive positions. The last row is never pruned, since it gives the next position.
create table eda_log (
    pos bigint not null,
    namespace varchar(255) collate "C" not null,
    part integer not null,
    arrived_at bigint not null,
    destination varchar(255) collate "C" not null,
    event_key varchar(255) collate "C",
    event_type varchar(255) collate "C" not null,
    event_id varchar(255) collate "C" not null,
    body bytea not null,
    primary key (pos)
);

-- How far pruning and compaction have come in a destination. The incarnation tells this log from any other.
create table eda_loss (
    namespace varchar(255) collate "C" not null,
    destination varchar(255) collate "C" not null,
    incarnation varchar(8) not null,
    pruned_to bigint not null,
    compacted_to bigint not null,
    primary key (namespace, destination)
);

-- Where the last event of each compaction key is. Keys are stored as digests.
create table eda_slot (
    slot varchar(22) collate "C" not null,
    entity varchar(22) collate "C" not null,
    pos bigint not null,
    primary key (slot)
);
create index eda_slot_entity_idx on eda_slot (entity);

-- How far a group has read a partition, and which instance holds the lease on it.
create table eda_cursor (
    consumer_group varchar(400) collate "C" not null,
    part integer not null,
    namespace varchar(255) collate "C" not null,
    pos bigint not null,
    owner varchar(36),
    expires_at bigint not null,
    primary key (consumer_group, part)
);

-- The instances among which a group's partitions are shared.
create table eda_member (
    consumer_group varchar(400) collate "C" not null,
    instance varchar(36) not null,
    expires_at bigint not null,
    primary key (consumer_group, instance)
);

-- Each instance's listeners, as JSON.
create table eda_roster (
    consumer_group varchar(400) collate "C" not null,
    instance varchar(36) not null,
    revision varchar(36) not null,
    listeners bytea not null,
    started_at bigint not null,
    expires_at bigint not null,
    primary key (consumer_group, instance)
);

-- The listeners that an operator has paused. The empty name stands for a whole group, while it is being reset.
create table eda_pause (
    consumer_group varchar(400) collate "C" not null,
    listener varchar(255) collate "C" not null,
    expires_at bigint not null,
    primary key (consumer_group, listener)
);

-- What each instance with Spring Boot's actuator says of itself, as JSON.
create table eda_report (
    namespace varchar(255) collate "C" not null,
    instance varchar(36) not null,
    report bytea not null,
    expires_at bigint not null,
    primary key (namespace, instance)
);

-- Retries, the events held behind them, and dead letters.
create table eda_parked (
    id bigint generated always as identity,
    consumer_group varchar(400) collate "C" not null,
    listener varchar(255) collate "C" not null,
    subscriber varchar(255) collate "C",
    chain_hash bigint,
    source varchar(400) collate "C" not null,
    arrived_at bigint not null,
    state varchar(10) not null,
    due_at bigint,
    attempts integer not null,
    replayed boolean not null,
    exception_class varchar(255) collate "C",
    exception_message text,
    stack_trace text,
    failed_at bigint,
    destination varchar(255) collate "C" not null,
    event_key varchar(255) collate "C",
    event_type varchar(255) collate "C" not null,
    event_id varchar(255) collate "C" not null,
    body bytea not null,
    primary key (id),
    unique (event_id, listener, consumer_group)
);
create index eda_parked_chain_idx on eda_parked (chain_hash, id);
create index eda_parked_due_idx on eda_parked (consumer_group, listener, due_at);
create index eda_parked_state_idx on eda_parked (consumer_group, state, id);
create index eda_parked_cause_idx on eda_parked (consumer_group, state, listener, exception_class, failed_at);

-- Which events the transactional listeners have handled.
create table eda_receipt (
    event_id varchar(255) collate "C" not null,
    listener varchar(255) collate "C" not null,
    consumer_group varchar(400) collate "C" not null,
    created_at bigint not null,
    primary key (event_id, listener, consumer_group)
);
create index eda_receipt_age_idx on eda_receipt (consumer_group, created_at);

insert into eda_lock (name) values ('log');
insert into eda_schema (version) values (1);
