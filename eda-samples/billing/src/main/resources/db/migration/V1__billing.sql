create table customer (
    id uuid primary key,
    tenant varchar(100) not null,
    email varchar(320),
    monthly_cents bigint not null
);

create table invoice (
    id uuid primary key,
    tenant varchar(100) not null,
    customer_id uuid not null references customer,
    billed_month varchar(7) not null,
    cents bigint not null,
    paid boolean not null,
    reminders integer not null,
    unique (customer_id, billed_month)
);
