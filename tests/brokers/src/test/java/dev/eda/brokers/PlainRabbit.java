package dev.eda.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.RabbitServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

final class PlainRabbit implements PlainClient {

    interface Call<T> {
        T on(Channel channel) throws IOException, InterruptedException;
    }

    private final Connection connection;

    PlainRabbit(RabbitServer server) {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(BrokerServer.HOST);
        factory.setPort(server.port());
        factory.setUsername(RabbitServer.USER);
        factory.setPassword(server.password());
        try {
            connection = factory.newConnection();
        } catch (IOException | TimeoutException e) {
            throw new AssertionError(e);
        }
    }

    /** It stays open for as long as this client does. */
    Channel open() throws IOException {
        return connection.createChannel();
    }

    <T> T call(Call<T> call) {
        try {
            Channel channel = connection.createChannel();
            try {
                return call.on(channel);
            } finally {
                channel.abort();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void createForeign(String address) {
        call(channel -> channel.queueDeclare(address, true, false, false, null));
    }

    @Override
    public void deleteForeign(String address) {
        call(channel -> channel.queueDelete(address));
    }

    @Override
    public boolean foreignExists(String address) {
        try {
            return call(channel -> channel.queueDeclarePassive(address)) != null;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    @Override
    public void writeForeign(String address, Plain message) {
        publish("", address, message);
    }

    @Override
    public void writeForeignGzip(String address, byte[] body) {
        publish("", address, new AMQP.BasicProperties.Builder().contentEncoding("gzip:UTF-8"), body);
    }

    @Override
    public List<Plain> readForeign(String address) {
        return call(channel -> {
            List<Plain> all = new ArrayList<>();
            for (GetResponse next; (next = channel.basicGet(address, true)) != null; ) {
                Map<String, String> headers = new HashMap<>();
                next.getProps().getHeaders().forEach((name, value) -> headers.put(name, value.toString()));
                all.add(new Plain(
                        headers.get("eda-key"),
                        headers,
                        next.getBody().length == 0 ? null : new String(next.getBody(), UTF_8)));
            }
            return all;
        });
    }

    @Override
    public void write(String namespace, String destination, Plain message) {
        publish(namespace + "." + destination, "0", message);
    }

    private void publish(String exchange, String routingKey, Plain message) {
        Map<String, Object> headers = new HashMap<>(message.headers());
        headers.put("eda-key", message.key());
        // AMQP's binding gives this attribute the protocol's own type for a time.
        headers.computeIfPresent("cloudEvents_time", (name, time) -> Date.from(Instant.parse(time.toString())));
        publish(
                exchange,
                routingKey,
                new AMQP.BasicProperties.Builder().headers(headers),
                requireNonNullElse(message.body(), "").getBytes(UTF_8));
    }

    private void publish(String exchange, String routingKey, AMQP.BasicProperties.Builder properties, byte[] body) {
        call(channel -> {
            channel.confirmSelect();
            channel.basicPublish(
                    exchange, routingKey, properties.deliveryMode(2).build(), body);
            return channel.waitForConfirms();
        });
    }

    @Override
    public Supplier<List<Plain>> subscribe(String namespace, String destination) {
        String queue = namespace + "-theirs";
        createForeign(queue);
        call(channel -> channel.queueBind(queue, namespace + "." + destination, "#"));
        List<Plain> all = new ArrayList<>();
        return () -> {
            all.addAll(readForeign(queue));
            return all;
        };
    }

    @Override
    public void close() {
        connection.abort();
    }
}
