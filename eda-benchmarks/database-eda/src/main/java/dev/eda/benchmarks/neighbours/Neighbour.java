package dev.eda.benchmarks.neighbours;

import java.time.Duration;

/** The other listener of the application, and the events that wait for it when the application starts. */
enum Neighbour {
    NONE("Alone", 0, 1, Duration.ZERO),
    HUNG("Beside a listener hung on 8 keys", 8, 8, Duration.ofDays(1)),
    NONE_TRANSACTIONAL("Transactional, alone", 0, 1, Duration.ZERO),
    HUNG_TRANSACTIONAL("Transactional, beside one hung on 5 keys", 5, 5, Duration.ofDays(1)),
    SLOW("Beside a slow listener's backlog", 50_000, 1_000, Duration.ofMillis(100)),
    HOT_KEY("Beside one key's backlog", 100_000, 1, Duration.ofMillis(20)),
    /** It hears the fast listener's own events. */
    FAILING("Beside a listener that fails every event", 0, 1, Duration.ZERO),
    RATED("Beside a listener with a rate and a backlog", 5_000, 1_000, Duration.ZERO);

    final String title;
    final int backlog;
    final int keys;
    final Duration work;

    Neighbour(String title, int backlog, int keys, Duration work) {
        this.title = title;
        this.backlog = backlog;
        this.keys = keys;
        this.work = work;
    }

    boolean isTransactional() {
        return this == NONE_TRANSACTIONAL || this == HUNG_TRANSACTIONAL;
    }

    /** What its figures are compared with. */
    Neighbour control() {
        return isTransactional() ? NONE_TRANSACTIONAL : NONE;
    }
}
