package dev.eda.benchmarks.brokers;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;

/** Raw clients of the private servers. */
public final class Clients {

    private Clients() {}

    public static Map<String, Object> kafkaAddress() {
        return Map.of("bootstrap.servers", Broker.setting("spring.kafka.bootstrap-servers"));
    }

    public static RedisClient redis() {
        return RedisClient.create(RedisURI.Builder.redis(
                        Broker.setting("spring.data.redis.host"),
                        Integer.parseInt(Broker.setting("spring.data.redis.port")))
                .withPassword(Broker.setting("spring.data.redis.password").toCharArray())
                .build());
    }

    /** Removes the handled events, so that writing them out or rewriting a log of them can't slow the next workload. */
    static void clear(Broker broker) throws ExecutionException, InterruptedException {
        switch (broker) {
            case KAFKA -> {
                try (Admin admin = Admin.create(kafkaAddress())) {
                    admin.deleteTopics(admin.listTopics().names().get()).all().get();
                }
            }
            case REDIS -> {
                try (RedisClient client = redis()) {
                    client.connect().sync().flushall();
                }
            }
            case RABBITMQ, NATS -> {
                // Acknowledging has removed them from RabbitMQ, and NATS leaves old files alone.
            }
        }
    }
}
