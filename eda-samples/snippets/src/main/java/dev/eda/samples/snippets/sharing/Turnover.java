package dev.eda.samples.snippets.sharing;

import dev.eda.EdaListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

@Component
class Turnover {

    private final JdbcTemplate sql;

    Turnover(JdbcTemplate sql) {
        this.sql = sql;
        sql.execute("create table if not exists turnover (sku varchar(40), cents bigint)");
    }

    @Transactional
    @EdaListener(shareCommit = true)
    void add(ItemSold event) {
        sql.update("insert into turnover (sku, cents) values (?, ?)", event.sku(), event.cents());
    }
}
