-- The tables of EDA's webhooks, version 1. Times are milliseconds since 1970-01-01 UTC.

create table if not exists eda_webhook_schema (
    version integer not null,
    primary key (version)
) engine = InnoDB;

-- The deliveries that have been accepted. Ids have any length, so each is stored as a digest, together with its
-- application, provider and tenant. A pending one is a claim whose publishing hasn't finished.
create table if not exists eda_webhook_receipt (
    digest varbinary(22) not null,
    pending boolean not null,
    expires_at bigint not null,
    primary key (digest),
    index eda_webhook_receipt_idx (expires_at)
) engine = InnoDB;

insert ignore into eda_webhook_schema (version) values (1);
