package dev.eda.benchmarks.inprocess;

import dev.eda.EventPublisher;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.springframework.context.ConfigurableApplicationContext;

/** Bursts of events over 1,000 keys, until the last is handled: {@code executor} beside {@code @Async}. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(Background.BURST)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the fields, or calls the set-up that does.
public class Background {

    static final int BURST = 5000;

    private final List<Events.Order> orders =
            IntStream.range(0, BURST).mapToObj(Events::order).toList();
    private final LongAdder sumOfIds = new LongAdder();
    private volatile CountDownLatch pending = new CountDownLatch(0);
    private ConfigurableApplicationContext context;
    private EventPublisher publisher;

    @Setup
    public void start(BenchmarkParams benchmark) {
        LongConsumer ids = id -> {
            sumOfIds.add(id);
            pending.countDown();
        };
        if (Library.of(benchmark) == Library.EDA) {
            context = Applications.start(
                    Applications.WithEda.class, new Listeners.OfOrder(ids), List.of(), "eda.provider=executor");
            publisher = context.getBean(EventPublisher.class);
        } else {
            context = Applications.start(Applications.WithAsync.class, new Listeners.AsyncOfOrder(ids), List.of());
        }
    }

    @TearDown
    public void stop() {
        context.close();
    }

    @Benchmark
    public void eda() throws InterruptedException {
        burst(publisher::publish);
    }

    @Benchmark
    public void spring() throws InterruptedException {
        burst(context::publishEvent);
    }

    private void burst(Consumer<Object> publish) throws InterruptedException {
        CountDownLatch latch = new CountDownLatch(BURST);
        pending = latch;
        orders.forEach(publish);
        if (!latch.await(1, TimeUnit.MINUTES) || sumOfIds.sumThenReset() != (long) BURST * (BURST - 1) / 2) {
            throw new IllegalStateException("The listener didn't get each event of a burst once");
        }
    }
}
