package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.workload.Workload;

/** The contenders, where their code is, and which workloads they take part in. */
enum Entrant {
    EDA("EDA", "database-eda", "dev.eda.benchmarks.eda.EdaContender"),
    AXON("Axon", "database-axon", "dev.eda.benchmarks.axon.AxonContender"),
    MODULITH("Modulith", "database-modulith", "dev.eda.benchmarks.modulith.ModulithContender"),
    CEILING("Ceiling", "harness", Ceiling.class.getName());

    final String title;
    final String contenderClass;
    final String module;

    Entrant(String title, String module, String contenderClass) {
        this.title = title;
        this.module = module;
        this.contenderClass = contenderClass;
    }

    boolean runs(Workload workload) {
        return switch (workload) {
            case A, C -> true;
            case B, D, E -> this != CEILING;
            case D_WARM -> this == EDA || this == AXON;
            case A_TRANSACTIONAL, A_20KB, A_JPA, A_MARIADB -> this == EDA || this == MODULITH;
            case A_SNAPSHOT, A_PARKED, BACKLOG, C_JPA, C_MARIADB, IDLE -> this == EDA;
        };
    }
}
