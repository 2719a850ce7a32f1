-- The tables of EDA's webhooks, version 1. Times are milliseconds since 1970-01-01 UTC.

create table if not exists eda_webhook_schema (
    version integer not null,
    primary key (version)
);

-- The deliveries that have been accepted. Ids have any length, so each is stored as a digest, together with its
-- application, provider and tenant. A pending one is a claim whose publishing hasn't finished.
create table if not exists eda_webhook_receipt (
    digest varchar_casesensitive(22) not null,
    pending boolean not null,
    expires_at bigint not null,
    primary key (digest)
);
create index if not exists eda_webhook_receipt_idx on eda_webhook_receipt (expires_at);

merge into eda_webhook_schema (version) values (1);
