package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Options;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** The main class of a contender's JVM. Its arguments are the {@link Contender}'s class, and then the options. */
public final class Worker {

    private Worker() {}

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        boolean passed = attempt("The run", () -> {
            Contender contender = Class.forName(arguments[0])
                    .asSubclass(Contender.class)
                    .getConstructor()
                    .newInstance();
            Options options = new Options(arguments);
            if (!options.text("drain", "").isEmpty()) {
                new Backlogs(contender).drainForParent(options.count("drain", 1));
                return true;
            }
            return run(contender, options.choices("workloads", Workload.class), Timing.ofDatabaseSuite(options));
        });
        // A contender's threads may outlive a failure.
        System.exit(passed ? 0 : 1);
    }

    private static boolean run(Contender contender, List<Workload> workloads, Timing timing) {
        Measurements measurements = new Measurements(contender, timing);
        Set<Workload> warm = EnumSet.noneOf(Workload.class);
        boolean passed = true;
        for (Workload workload : workloads) {
            passed &= attempt(workload.name(), () -> {
                if (needsWarmJvm(workload) && !warm.contains(workload)) {
                    // The first warm-up does most of the work; only Hibernate or another driver is cold after it.
                    Duration time =
                            warm.isEmpty() ? timing.warmUp() : timing.warmUp().dividedBy(3);
                    List<Workload> alike = workloads.stream()
                            .filter(other -> needsWarmJvm(other) && sameLibraries(other, workload))
                            .toList();
                    warm.addAll(alike);
                    measurements.warmUp(alike, time);
                }
                measurements.measure(workload);
                return true;
            });
        }
        return passed;
    }

    private static boolean needsWarmJvm(Workload workload) {
        return workload != Workload.D && workload != Workload.BACKLOG && workload != Workload.IDLE;
    }

    private static boolean sameLibraries(Workload one, Workload other) {
        return one.server() == other.server()
                && one.setup().jpa() == other.setup().jpa();
    }

    /** Logs a failure instead of throwing it, so that the workloads after it still run. */
    public static boolean attempt(String what, Callable<Boolean> work) {
        try {
            return work.call();
        } catch (Exception | LinkageError e) {
            System.out.println(what + " failed:");
            e.printStackTrace(System.out);
            return false;
        }
    }
}
