package dev.eda.benchmarks.workload;

/** In the order of running. Hibernate and MariaDB's driver come late, since they change what the JIT has compiled. */
public enum Workload {
    A(Setup.PLAIN),
    B(Setup.PLAIN.withListeners(3)),
    C(Setup.PLAIN.batched()),
    D(Setup.PLAIN.batched()),
    D_WARM(Setup.PLAIN.batched()),
    E(Setup.PLAIN),
    A_TRANSACTIONAL(Setup.PLAIN.withWork(Setup.Work.INSERT)),
    C_TRANSACTIONAL(Setup.PLAIN.withWork(Setup.Work.INSERT).batched()),
    D_TRANSACTIONAL(Setup.PLAIN.withWork(Setup.Work.INSERT).batched()),
    A_SNAPSHOT(Setup.PLAIN),
    A_PARKED(Setup.PLAIN),
    A_20KB(Setup.PLAIN.withBytes(20_000)),
    BACKLOG(Setup.PLAIN.batched()),
    A_JPA(Setup.PLAIN.withJpa()),
    C_JPA(Setup.PLAIN.withJpa().batched()),
    A_JPA_UPDATE(Setup.PLAIN.withJpa().withWork(Setup.Work.UPDATE)),
    A_MARIADB(Setup.PLAIN),
    C_MARIADB(Setup.PLAIN.batched()),
    IDLE(Setup.PLAIN),
    SOAK(Setup.PLAIN);

    @SuppressWarnings("ImmutableEnumChecker") // A record of constants.
    private final Setup setup;

    Workload(Setup setup) {
        this.setup = setup;
    }

    Setup setup() {
        return setup;
    }

    public boolean listenerWrites() {
        return setup.writes();
    }

    /** The others are long, have no peer, and run only when they are named. */
    public boolean runsByDefault() {
        return switch (this) {
            case A_SNAPSHOT, A_PARKED, BACKLOG, SOAK -> false;
            default -> true;
        };
    }

    public Server server() {
        return switch (this) {
            case A_MARIADB, C_MARIADB -> Server.MARIADB;
            case IDLE -> Server.COUNTING_POSTGRES;
            default -> Server.POSTGRES;
        };
    }
}
