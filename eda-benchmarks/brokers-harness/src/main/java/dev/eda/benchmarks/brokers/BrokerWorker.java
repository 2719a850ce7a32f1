package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Worker;
import java.util.UUID;

/** The main class of a contender's JVM. Its arguments are the {@link Contender}'s class, the broker, and the options. */
public final class BrokerWorker {

    private BrokerWorker() {}

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        Broker broker = Broker.valueOf(arguments[1]);
        Options options = new Options(arguments);
        boolean passed = true;
        for (BrokerWorkload workload : options.choices("workloads", BrokerWorkload.class)) {
            passed &= Worker.attempt(workload.name(), () -> {
                Site site = new Site(broker, "b" + UUID.randomUUID().toString().substring(0, 8), workload.blocks());
                Contender contender = Class.forName(arguments[0])
                        .asSubclass(Contender.class)
                        .getConstructor(Site.class)
                        .newInstance(site);
                // Printed only now, so that there is no figure unless every event was handled.
                new BrokerMeasurement(contender, workload, Schedule.of(options))
                        .take()
                        .forEach(Figure::print);
                Clients.clear(broker);
                return true;
            });
        }
        // A contender's threads may outlive a failure.
        System.exit(passed ? 0 : 1);
    }
}
