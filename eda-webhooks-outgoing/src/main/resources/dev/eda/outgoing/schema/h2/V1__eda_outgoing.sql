-- The tables of EDA's outgoing webhooks, version 1. Times are milliseconds since 1970-01-01 UTC.

create table if not exists eda_outgoing_schema (
    version integer not null,
    usable_from integer,
    primary key (version)
);

-- Each change of an application's endpoints raises its number here, so instances read only what has changed.
create table if not exists eda_outgoing_revision (
    application varchar_casesensitive(22) not null,
    revision bigint not null,
    primary key (application)
);

-- The content is JSON, in which secrets and headers are encrypted. A deleted endpoint has none.
create table if not exists eda_outgoing_endpoint (
    application varchar_casesensitive(22) not null,
    id varchar_casesensitive(64) not null,
    revision bigint not null,
    content varbinary,
    primary key (application, id)
);
create index if not exists eda_outgoing_endpoint_revision_idx on eda_outgoing_endpoint (application, revision);

-- The delivery log. The owner is a digest of the application and the tenant. The last attempt at a webhook also has
-- what was sent, so that it can be sent again.
create table if not exists eda_outgoing_attempt (
    id bigint generated always as identity,
    owner varchar_casesensitive(22) not null,
    endpoint_id varchar_casesensitive(64) not null,
    webhook_id varchar_casesensitive(26) not null,
    message_id varchar_casesensitive(36) not null,
    event_key varchar_casesensitive(22),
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
    webhook varbinary,
    expires_at bigint not null,
    primary key (id)
);
create index if not exists eda_outgoing_attempt_owner_idx on eda_outgoing_attempt (owner, id);
create index if not exists eda_outgoing_attempt_endpoint_idx on eda_outgoing_attempt (endpoint_id, id);
create index if not exists eda_outgoing_attempt_expiry_idx on eda_outgoing_attempt (expires_at);

merge into eda_outgoing_schema (version) values (1);
