package dev.eda.benchmarks.inprocess;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.context.ConfigurableApplicationContext;

/** The ways to publish on {@code memory} without an event class. The typed way is {@link Memory}'s one listener. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the fields, or calls the set-up that does.
public class Untyped {

    public enum Scenario {
        MAP,
        ENVELOPE
    }

    @Param
    public Scenario scenario;

    private final Ledger ledger = new Ledger();
    private final Map<String, Object> payload = Events.map(Ledger.ID);
    private ConfigurableApplicationContext context;
    private EventPublisher publisher;

    @Setup
    public void start() {
        Object listener = scenario == Scenario.MAP ? new Listeners.OfMap(ledger) : new Listeners.OfEnvelope(ledger);
        context = Applications.start(Applications.WithEda.class, listener, List.of());
        publisher = context.getBean(EventPublisher.class);
    }

    @TearDown
    public void stop() {
        context.close();
        ledger.verify();
    }

    /** Building the envelope is timed too, since each event needs its own. */
    @Benchmark
    public void eda() {
        ledger.published();
        if (scenario == Scenario.MAP) {
            publisher.publish("events", "order.placed", payload);
        } else {
            publisher.publish(EventEnvelope.builder("events", "order.placed")
                    .key("customer-7")
                    .payload(payload)
                    .build());
        }
    }
}
