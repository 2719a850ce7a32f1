-- The tables of EDA's outgoing webhooks, version 1. Times are milliseconds since 1970-01-01 UTC.

create table eda_outgoing_schema (
    version integer not null,
    usable_from integer,
    primary key (version)
);

-- Each change of an application's endpoints raises its number here, so instances read only what has changed.
create table eda_outgoing_revision (
    application varchar(22) collate "C" not null,
    revision bigint not null,
    primary key (application)
);

-- The content is JSON, in which secrets and headers are encrypted. A deleted endpoint has none.
create table eda_outgoing_endpoint (
    application varchar(22) collate "C" not null,
    id varchar(64) collate "C" not null,
    revision bigint not null,
    content bytea,
    primary key (application, id)
);
create index eda_outgoing_endpoint_revision_idx on eda_outgoing_endpoint (application, revision);

-- The delivery log. The owner is a digest of the application and the tenant. The last attempt at a webhook also has
-- what was sent, so that it can be sent again.
create table eda_outgoing_attempt (
    id bigint generated always as identity,
    owner varchar(22) collate "C" not null,
    endpoint_id varchar(64) collate "C" not null,
    webhook_id varchar(26) collate "C" not null,
    message_id varchar(36) collate "C" not null,
    event_key varchar(22) collate "C",
    event_id varchar(510) not null,
    event_type varchar(510) not null,
    attempt integer not null,
    started_at bigint not null,
    millis bigint not null,
    outcome varchar(10) not null,
    status integer,
    reply varchar(1000),
    error varchar(300),
    resent boolean not null,
    webhook bytea,
    expires_at bigint not null,
    primary key (id)
);
create index eda_outgoing_attempt_owner_idx on eda_outgoing_attempt (owner, id);
create index eda_outgoing_attempt_endpoint_idx on eda_outgoing_attempt (endpoint_id, id);
create index eda_outgoing_attempt_expiry_idx on eda_outgoing_attempt (expires_at);

insert into eda_outgoing_schema (version) values (1);
