package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.report.Options;
import java.io.IOException;

/** Measures what tenants and waiting timers cost, and how soon one tenant passes another's backlog. */
public final class TenantsSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run tenants [options]
              --warm-up=SECONDS  before each comparison (40)
              --round=SECONDS    the length of a round (2)
              --rounds=N         a comparison has three times as many, of which the median is reported (3)
              --backlog=N        how many timers wait (1000000)
              --jvm=ARGUMENT     for the application's JVM; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults and backlogs, to check that everything runs
            """;

    private TenantsSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options.checked(USAGE, arguments);
        new ContenderJvm("EDA", "database-eda", "tenants")
                .runAloneAndExit("Tenants and timers", "dev.eda.benchmarks.tenants.TenantsWorker", arguments);
    }
}
