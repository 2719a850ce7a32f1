databaseChangeLog:
  - changeSet:
      id: eda-1
      author: eda
      changes:
        - sqlFile:
            path: dev/eda/jdbc/schema/postgresql/V1__eda.sql
        - sqlFile:
            path: dev/eda/jdbc/schema/postgresql/V2__eda.sql
