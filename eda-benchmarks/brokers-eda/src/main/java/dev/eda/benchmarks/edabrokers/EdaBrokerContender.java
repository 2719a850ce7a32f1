package dev.eda.benchmarks.edabrokers;

import dev.eda.EventPublisher;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.eda.EdaContender.Counting;
import dev.eda.benchmarks.eda.EdaContender.Placed;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.HashMap;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;

/** EDA at its defaults, which include 8 partitions, except for its concurrency where the listener blocks. */
public record EdaBrokerContender(Site site) implements Contender {

    @Override
    public Map<String, Object> properties(Setup setup) {
        Map<String, Object> properties =
                new HashMap<>(Map.of("eda.provider", site.broker().provider(), "eda.namespace", site.name()));
        if (site.slow()) {
            properties.put("eda.concurrency", Site.CONCURRENCY);
        }
        return properties;
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> bus(context.getBean(EventPublisher.class), setup));
        if (setup.role() != Setup.Role.STORE) {
            context.registerBean("counting", Counting.class, () -> new Counting(0, tally));
        }
    }

    private static Bus bus(EventPublisher publisher, Setup setup) {
        return setup.batch() == 1
                ? events -> publisher.publish(Placed.of(events.get(0)))
                : events -> publisher.publishAll(events.stream().map(Placed::of).toList());
    }
}
