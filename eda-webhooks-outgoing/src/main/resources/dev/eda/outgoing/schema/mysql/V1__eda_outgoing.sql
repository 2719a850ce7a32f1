-- The tables of EDA's outgoing webhooks, version 1. Times are milliseconds since 1970-01-01 UTC.

create table if not exists eda_outgoing_schema (
    version integer not null,
    usable_from integer,
    primary key (version)
) engine = InnoDB default charset = utf8mb4;

-- Each change of an application's endpoints raises its number here, so instances read only what has changed.
create table if not exists eda_outgoing_revision (
    application varbinary(22) not null,
    revision bigint not null,
    primary key (application)
) engine = InnoDB default charset = utf8mb4;

-- The content is JSON, in which secrets and headers are encrypted. A deleted endpoint has none.
create table if not exists eda_outgoing_endpoint (
    application varbinary(22) not null,
    id varbinary(64) not null,
    revision bigint not null,
    content longblob,
    primary key (application, id),
    index eda_outgoing_endpoint_revision_idx (application, revision)
) engine = InnoDB default charset = utf8mb4;

-- The delivery log. The owner is a digest of the application and the tenant. The last attempt at a webhook also has
-- what was sent, so that it can be sent again.
create table if not exists eda_outgoing_attempt (
    id bigint not null auto_increment,
    owner varbinary(22) not null,
    endpoint_id varbinary(64) not null,
    webhook_id varbinary(26) not null,
    message_id varbinary(36) not null,
    event_key varbinary(22),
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
    webhook longblob,
    expires_at bigint not null,
    primary key (id),
    index eda_outgoing_attempt_owner_idx (owner, id),
    index eda_outgoing_attempt_endpoint_idx (endpoint_id, id),
    index eda_outgoing_attempt_expiry_idx (expires_at)
) engine = InnoDB default charset = utf8mb4;

insert ignore into eda_outgoing_schema (version) values (1);
