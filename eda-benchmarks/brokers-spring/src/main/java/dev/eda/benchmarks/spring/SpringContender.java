package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;

/** A raw client stores the events, and Spring's listener drains them. Each of the two is timed in a JVM of its own. */
public record SpringContender(Site site) implements Contender {

    @Override
    public Map<String, Object> properties(Setup setup) {
        return peer().properties(setup);
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        peer().register(context, setup, tally);
    }

    private Contender peer() {
        return switch (site.broker()) {
            case KAFKA -> new KafkaPeer(site);
            case RABBITMQ -> new RabbitPeer(site);
            case REDIS -> new RedisPeer(site);
            case NATS -> new NatsPeer(site);
        };
    }
}
