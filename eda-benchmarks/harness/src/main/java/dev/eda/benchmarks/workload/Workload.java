package dev.eda.benchmarks.workload;

/** In the order of running. Hibernate and MariaDB's driver come late, since they change what the JIT has compiled. */
public enum Workload {
    A(Setup.PLAIN),
    B(Setup.PLAIN.withListeners(3)),
    C(Setup.PLAIN.batched()),
    D(Setup.PLAIN.batched()),
    D_WARM(Setup.PLAIN.batched()),
    E(Setup.PLAIN),
    A_TRANSACTIONAL(Setup.PLAIN.withRole(Setup.Role.INSERT)),
    A_SNAPSHOT(Setup.PLAIN),
    A_PARKED(Setup.PLAIN),
    A_20KB(Setup.PLAIN.withBytes(20_000)),
    BACKLOG(Setup.PLAIN.batched()),
    A_JPA(Setup.PLAIN.withJpa()),
    C_JPA(Setup.PLAIN.withJpa().batched()),
    A_MARIADB(Setup.PLAIN),
    C_MARIADB(Setup.PLAIN.batched()),
    IDLE(Setup.PLAIN);

    @SuppressWarnings("ImmutableEnumChecker") // A record of constants.
    private final Setup setup;

    Workload(Setup setup) {
        this.setup = setup;
    }

    Setup setup() {
        return setup;
    }

    public Server server() {
        return switch (this) {
            case A_MARIADB, C_MARIADB -> Server.MARIADB;
            case IDLE -> Server.COUNTING_POSTGRES;
            default -> Server.POSTGRES;
        };
    }
}
