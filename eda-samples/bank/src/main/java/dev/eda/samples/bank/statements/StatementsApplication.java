package dev.eda.samples.bank.statements;

import dev.eda.cqrs.QueryHandler;
import dev.eda.samples.bank.api.Queries.Balance;
import dev.eda.samples.bank.api.Queries.Balances;
import dev.eda.samples.bank.api.Queries.Outcome;
import dev.eda.samples.bank.api.Queries.Outcomes;
import java.util.List;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Answers from the tables that {@link Statements} keeps. */
@SpringBootApplication
public class StatementsApplication {

    @QueryHandler
    List<Balance> answer(Balances query, JdbcClient sql) {
        return sql.sql("select id, balance from balance order by id")
                .query(Balance.class)
                .list();
    }

    @QueryHandler
    List<Outcome> answer(Outcomes query, JdbcClient sql) {
        return sql.sql("select outcome, count(*) as transfers from transfer group by outcome order by outcome")
                .query(Outcome.class)
                .list();
    }
}
