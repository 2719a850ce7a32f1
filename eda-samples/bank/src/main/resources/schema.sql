create table if not exists balance (id varchar(255) primary key, balance bigint not null);
create table if not exists transfer (id varchar(36) primary key, outcome varchar(20) not null);
