package dev.eda.benchmarks.operations;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.actuator.endpoint.EdaEndpointAutoConfiguration;
import dev.eda.actuator.observe.EdaObservabilityAutoConfiguration;
import dev.eda.benchmarks.eda.EdaContender;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import dev.eda.console.EdaConsoleAutoConfiguration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.springframework.context.support.GenericApplicationContext;

/** The database suite's application, with or without all that operating it takes, and with a listener that fails. */
record Operated(boolean watched) implements Contender {

    @EdaEvent(type = "mail.due")
    record MailDue(@EventKey int number) {}

    /** Two in five fail for one cause, and the rest for another. */
    static final class Mailer {

        final AtomicLong sent = new AtomicLong();
        volatile boolean mended;

        @EdaListener(id = "mailer", retries = 0)
        void on(MailDue mail) {
            if (!mended) {
                throw mail.number() % 5 < 2
                        ? new IllegalStateException("Down")
                        : new IllegalArgumentException("No address");
            }
            sent.incrementAndGet();
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of(
                "spring.main.web-application-type", watched ? "servlet" : "none",
                "server.address", "127.0.0.1",
                "server.port", 0,
                "management.endpoints.web.exposure.include", "eda,health,metrics",
                "management.endpoint.eda.show-values", "always",
                "eda.circuit-breaker.failures", 0,
                "logging.level.dev.eda.deliver", "off");
    }

    @Override
    public List<String> excluded() {
        return watched
                ? List.of()
                : Stream.of(
                                EdaObservabilityAutoConfiguration.class,
                                EdaEndpointAutoConfiguration.class,
                                EdaConsoleAutoConfiguration.class)
                        .map(Class::getName)
                        .toList();
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        new EdaContender().register(context, setup, tally);
        context.registerBean(Mailer.class, Mailer::new);
    }
}
