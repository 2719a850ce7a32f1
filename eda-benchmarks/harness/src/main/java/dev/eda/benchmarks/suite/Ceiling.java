package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.Collections;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** What no outbox can beat: the business row and one plain insert, never delivered. */
public final class Ceiling implements Contender {

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> bus(context.getBean(JdbcTemplate.class), setup, tally));
    }

    private static Bus bus(JdbcTemplate jdbc, Setup setup, Tally tally) {
        jdbc.execute("create table events (id bigint generated always as identity primary key, body text not null)");
        String insert =
                "insert into events (body) values " + String.join(", ", Collections.nCopies(setup.batch(), "(?)"));
        return events -> {
            jdbc.update(insert, events.stream().map(Ceiling::json).toArray());
            // A round still waits for the commit, since it joins its publishers.
            events.forEach(event -> tally.handled(0, event.id()));
        };
    }

    private static String json(OrderPlaced event) {
        return "{\"id\":" + event.id() + ",\"customer\":\"" + event.customer() + "\",\"note\":\"" + event.note()
                + "\"}";
    }
}
