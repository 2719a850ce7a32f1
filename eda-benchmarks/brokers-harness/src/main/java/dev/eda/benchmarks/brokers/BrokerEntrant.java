package dev.eda.benchmarks.brokers;

/** The contenders, where their code is, and what they take part in. EDA is first, so it gets the coldest server. */
enum BrokerEntrant {
    EDA("EDA", "brokers-eda", "dev.eda.benchmarks.edabrokers.EdaBrokerContender"),
    LISTENER("Spring listener", "brokers-spring", "dev.eda.benchmarks.spring.SpringContender"),
    CLOUD_STREAM("Cloud Stream", "brokers-cloud-stream", "dev.eda.benchmarks.cloudstream.CloudStreamContender"),
    PARALLEL_CONSUMER(
            "parallel-consumer",
            "brokers-parallel-consumer",
            "dev.eda.benchmarks.parallelconsumer.ParallelConsumerContender"),
    RAW("Raw client", "brokers-spring", "dev.eda.benchmarks.spring.SpringContender"),
    MODULITH("Modulith", "brokers-modulith", "dev.eda.benchmarks.modulithkafka.ModulithKafkaContender");

    final String title;
    final String module;
    final String contenderClass;

    BrokerEntrant(String title, String module, String contenderClass) {
        this.title = title;
        this.module = module;
        this.contenderClass = contenderClass;
    }

    boolean runs(Broker broker, BrokerWorkload workload) {
        boolean springBinds = broker == Broker.KAFKA || broker == Broker.RABBITMQ;
        return switch (this) {
            case EDA -> workload != BrokerWorkload.DRAIN_100MS || broker == Broker.KAFKA;
            case LISTENER ->
                (workload == BrokerWorkload.DRAIN && broker != Broker.NATS)
                        || (workload == BrokerWorkload.DRAIN_5MS && springBinds);
            case CLOUD_STREAM -> workload == BrokerWorkload.DRAIN && springBinds;
            case PARALLEL_CONSUMER -> workload.blocks() && broker == Broker.KAFKA;
            case RAW ->
                workload == BrokerWorkload.PUBLISH || (workload == BrokerWorkload.DRAIN && broker == Broker.NATS);
            case MODULITH -> workload == BrokerWorkload.A && broker == Broker.KAFKA;
        };
    }
}
