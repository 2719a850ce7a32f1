package dev.eda.benchmarks.workload;

/** The servers that the suite starts, each only if a workload needs it. */
public enum Server {
    POSTGRES,
    MARIADB,
    /** A PostgreSQL with {@code pg_stat_statements}, which would slow the other workloads. */
    COUNTING_POSTGRES;

    /** An environment variable, because the URL holds a password and a command line is public. */
    public String urlVariable() {
        return "BENCHMARK_" + name();
    }
}
