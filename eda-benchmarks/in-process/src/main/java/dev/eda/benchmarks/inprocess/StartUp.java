package dev.eda.benchmarks.inprocess;

import dev.eda.EventPublisher;
import java.util.List;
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
import org.openjdk.jmh.infra.BenchmarkParams;
import org.springframework.context.ConfigurableApplicationContext;

/** A cold JVM's start of an application, up to its first handled event. The listeners' classes are already loaded. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the fields, or calls the set-up that does.
public class StartUp {

    @Param({"1", "1000"})
    public int listeners;

    private final Ledger ledger = new Ledger();
    private List<Object> bystanders;
    private ConfigurableApplicationContext context;

    @Setup
    public void generate(BenchmarkParams benchmark) {
        int others = listeners - 1;
        bystanders = Library.of(benchmark) == Library.EDA ? Bystanders.forEda(others) : Bystanders.forSpring(others);
    }

    @TearDown
    public void stop() {
        context.close();
        ledger.verify();
    }

    @Benchmark
    public void eda() {
        context = Applications.start(Applications.WithEda.class, new Listeners.OfOrder(ledger), bystanders);
        ledger.published();
        context.getBean(EventPublisher.class).publish(Events.order(Ledger.ID));
    }

    @Benchmark
    public void spring() {
        context = Applications.start(Applications.WithoutEda.class, new Listeners.OfOrder(ledger), bystanders);
        ledger.published();
        context.publishEvent(Events.order(Ledger.ID));
    }
}
