package dev.eda.benchmarks.spring;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.eda.benchmarks.brokers.Broker;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.OrderPlaced;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import tools.jackson.databind.json.JsonMapper;

/** amqp-client, with a confirming channel for each thread. The default exchange spares the broker any routing. */
final class RabbitBus implements Bus, AutoCloseable {

    private static final AMQP.BasicProperties PERSISTENT_JSON = new AMQP.BasicProperties.Builder()
            .contentType("application/json")
            .deliveryMode(2)
            .build();

    private final List<String> queues;
    private final Connection connection;

    @SuppressWarnings("ThreadLocalUsage") // The channels belong to this instance's connection.
    private final ThreadLocal<Channel> channels = ThreadLocal.withInitial(this::newChannel);

    RabbitBus(List<String> queues) {
        this.queues = queues;
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Broker.setting("spring.rabbitmq.host"));
        factory.setPort(Integer.parseInt(Broker.setting("spring.rabbitmq.port")));
        factory.setUsername(Broker.setting("spring.rabbitmq.username"));
        factory.setPassword(Broker.setting("spring.rabbitmq.password"));
        try {
            this.connection = factory.newConnection();
            try (Channel channel = connection.createChannel()) {
                for (String queue : queues) {
                    channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
                }
            }
        } catch (IOException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void publish(List<OrderPlaced> events) {
        Channel channel = channels.get();
        try {
            for (OrderPlaced event : events) {
                channel.basicPublish(
                        "",
                        queues.get(Site.partitionOf(event)),
                        PERSISTENT_JSON,
                        JsonMapper.shared().writeValueAsBytes(event));
            }
            channel.waitForConfirmsOrDie(60_000);
        } catch (IOException | InterruptedException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }

    private Channel newChannel() {
        try {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            return channel;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
