create table from_flyway (id integer);
