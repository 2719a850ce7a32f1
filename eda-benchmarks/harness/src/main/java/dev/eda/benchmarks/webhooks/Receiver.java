package dev.eda.benchmarks.webhooks;

/** The contenders, and where their code is. */
enum Receiver {
    EDA("EDA", "webhooks-eda", "dev.eda.benchmarks.edahooks.EdaReceiver"),
    HAND_WRITTEN("Hand-written", "webhooks-hand-written", "dev.eda.benchmarks.handwritten.HandWrittenReceiver"),
    EMPTY("Empty", "webhooks-eda", "dev.eda.benchmarks.edahooks.EmptyReceiver");

    final String title;
    final String module;
    final String mainClass;

    Receiver(String title, String module, String mainClass) {
        this.title = title;
        this.module = module;
        this.mainClass = mainClass;
    }

    boolean runs(Traffic traffic) {
        return switch (this) {
            case EDA -> true;
            case HAND_WRITTEN -> traffic == Traffic.POSTGRES;
            case EMPTY -> traffic == Traffic.MEMORY;
        };
    }
}
