package dev.eda.benchmarks.state;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.benchmarks.workload.Worker;

/** The main class of the application's JVM. */
public final class StateWorker {

    enum Workload {
        KAFKA,
        DATABASE,
        FIND,
        STORES
    }

    private StateWorker() {}

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        Options options = new Options(arguments);
        Timing timing = Timing.of(options);
        boolean passed = true;
        for (Workload workload : options.choices("workloads", Workload.class)) {
            passed &= Worker.attempt(workload.name(), () -> {
                switch (workload) {
                    case KAFKA -> new ViewBuilds(timing).onKafka();
                    case DATABASE -> new ViewBuilds(timing).onDatabase();
                    case FIND -> new ViewBuilds(timing).find();
                    case STORES -> new StoreRates(timing).all();
                }
                return true;
            });
        }
        System.exit(passed ? 0 : 1);
    }
}
