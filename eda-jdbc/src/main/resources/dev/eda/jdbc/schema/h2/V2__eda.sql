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

merge into eda_schema (version) values (2);
