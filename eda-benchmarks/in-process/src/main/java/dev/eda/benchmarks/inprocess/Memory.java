package dev.eda.benchmarks.inprocess;

import com.google.common.eventbus.EventBus;
import dev.eda.EventPublisher;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;

/** One event from the publisher to a listener on the same thread. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the fields, or calls the set-up that does.
public class Memory {

    public enum Scenario {
        ONE_LISTENER,
        ONE_OF_100,
        RECORD_200B,
        RECORD_100KB,
        MUTABLE_200B,
        MUTABLE_100KB;

        Object event() {
            return switch (this) {
                case ONE_LISTENER, ONE_OF_100 -> Events.order(Ledger.ID);
                case RECORD_200B -> Events.basket(Ledger.ID, 200);
                case RECORD_100KB -> Events.basket(Ledger.ID, 100_000);
                case MUTABLE_200B -> Events.mutableBasket(Ledger.ID, 200);
                case MUTABLE_100KB -> Events.mutableBasket(Ledger.ID, 100_000);
            };
        }

        Object listener(Ledger ledger) {
            return switch (this) {
                case ONE_LISTENER, ONE_OF_100 -> new Listeners.OfOrder(ledger);
                case RECORD_200B, RECORD_100KB -> new Listeners.OfBasket(ledger);
                case MUTABLE_200B, MUTABLE_100KB -> new Listeners.OfMutableBasket(ledger);
            };
        }

        int bystanders() {
            return this == ONE_OF_100 ? 99 : 0;
        }
    }

    @Param
    public Scenario scenario;

    private final Ledger ledger = new Ledger();
    private Object event;
    private @Nullable ConfigurableApplicationContext context;
    private EventPublisher eda;
    private ApplicationEventPublisher spring;
    private EventBus guava;

    @Setup
    public void start(BenchmarkParams benchmark) {
        event = scenario.event();
        Object listener = scenario.listener(ledger);
        int others = scenario.bystanders();
        switch (Library.of(benchmark)) {
            case EDA -> {
                context = Applications.start(Applications.WithEda.class, listener, Bystanders.forEda(others));
                eda = context.getBean(EventPublisher.class);
            }
            case SPRING -> {
                context = Applications.start(Applications.WithoutEda.class, listener, Bystanders.forSpring(others));
                spring = context;
            }
            case GUAVA -> {
                guava = new EventBus();
                Bystanders.forGuava(others).forEach(guava::register);
                guava.register(listener);
            }
        }
    }

    @TearDown
    public void stop() {
        if (context != null) {
            context.close();
        }
        ledger.verify();
    }

    @Benchmark
    public void eda() {
        ledger.published();
        eda.publish(event);
    }

    @Benchmark
    public void spring() {
        ledger.published();
        spring.publishEvent(event);
    }

    @Benchmark
    public void guava() {
        ledger.published();
        guava.post(event);
    }
}
