package dev.eda.benchmarks.webhooks;

/** The workloads. All but {@link #MEMORY} run on PostgreSQL. */
enum Traffic {
    POSTGRES("PostgreSQL, 2 kB", 2_000),
    RECEIPTS("PostgreSQL, 2 kB, old receipts", 2_000),
    MEMORY("Memory, 2 kB", 2_000),
    BODY_30KB("PostgreSQL, 30 kB", 30_000),
    BODY_5MB("PostgreSQL, 5 MB", 5_000_000),
    REFUSALS("Bad signature, 2 kB", 2_000),
    CROWD("PostgreSQL, 5 MB, 64 connections, 256 MB heap", 5_000_000);

    final String title;
    final int bytes;

    Traffic(String title, int bytes) {
        this.title = title;
        this.bytes = bytes;
    }

    int connections() {
        return this == CROWD ? 64 : 32;
    }

    String heap() {
        return this == CROWD ? "256m" : "1g";
    }

    int expectedStatus() {
        return this == REFUSALS ? 401 : 202;
    }

    boolean isLarge() {
        return bytes > 1 << 20;
    }

    /** Whether its figures are divided by another's. */
    boolean isCompared() {
        return this == POSTGRES || this == RECEIPTS || this == MEMORY;
    }
}
