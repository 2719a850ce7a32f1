package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.workload.Workload;

/** The contenders, where their code is, and which workloads they take part in. */
enum Entrant {
    EDA("EDA", "database-eda", "dev.eda.benchmarks.eda.EdaContender"),
    EDA_SHARE_COMMIT("EDA shareCommit", "database-eda", "dev.eda.benchmarks.eda.ShareCommitContender"),
    EDA_ENCRYPTING("EDA encrypting", "database-eda", "dev.eda.benchmarks.eda.EncryptingContender"),
    AXON("Axon", "database-axon", "dev.eda.benchmarks.axon.AxonContender"),
    AXON_DEFAULT("Axon, batch of 1", "database-axon", "dev.eda.benchmarks.axon.DefaultBatchContender"),
    MODULITH("Modulith", "database-modulith", "dev.eda.benchmarks.modulith.ModulithContender"),
    NAMASTACK("namastack", "database-namastack", "dev.eda.benchmarks.namastack.NamastackContender"),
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
        return switch (this) {
            case EDA -> true;
            case EDA_SHARE_COMMIT, AXON_DEFAULT -> workload.listenerWrites();
            case AXON, MODULITH, NAMASTACK -> workload.runsByDefault() && workload != Workload.IDLE;
            case EDA_ENCRYPTING, CEILING -> workload == Workload.A || workload == Workload.C;
        };
    }
}
