package dev.eda.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Signal;
import dev.eda.spi.broker.Packet;
import dev.eda.spi.broker.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The namespace's destinations. AMQP can't list exchanges, so their names are appended to a stream, which every
 * instance follows from its beginning. Thread-safe.
 */
final class RabbitCatalog {

    /** A stream doesn't say where it ends. Its first entries come well within this. */
    private static final Duration FIRST_ENTRIES = Duration.ofMillis(100);

    private final RabbitConnection connection;
    private final RabbitSender sender;
    private final boolean mayCreate;
    private final Topic stream;
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Channel following;

    RabbitCatalog(RabbitConnection connection, RabbitSender sender, ProviderContext context) {
        this.connection = connection;
        this.sender = sender;
        this.mayCreate = context.mayCreate();
        this.stream = new Topic(
                context.provider(),
                "_destinations",
                context.namespace() + "._destinations",
                Topic.Kind.FOREIGN,
                1,
                null);
    }

    String queue() {
        return stream.name();
    }

    /** Empty if the stream is missing and may not be created. */
    synchronized Optional<Set<String>> names() {
        Channel channel = following;
        return (channel != null && channel.isOpen()) || follow() ? Optional.of(Set.copyOf(names)) : Optional.empty();
    }

    void announce(String destination) {
        if (names().filter(known -> !known.contains(destination)).isPresent()) {
            sender.send(List.of(new Packet(stream, 0, null, Map.of(), destination.getBytes(UTF_8))))
                    .forEach(unsent -> {
                        throw new IllegalStateException(
                                "The destination " + destination + " couldn't be announced in " + stream.name(),
                                unsent.cause());
                    });
            names.add(destination);
        }
    }

    /** Stops listing a destination that has been deleted, until it is announced again. */
    void forget(String destination) {
        names.remove(destination);
    }

    private boolean follow() {
        Optional<?> declared = connection.attempt(
                channel -> mayCreate
                        ? channel.queueDeclare(stream.name(), true, false, false, Map.of("x-queue-type", "stream"))
                        : channel.queueDeclarePassive(stream.name()),
                AMQP.NOT_FOUND);
        if (declared.isEmpty()) {
            return false;
        }
        names.clear();
        Signal entry = new Signal();
        Channel channel = connection.open();
        try {
            channel.basicQos(1_000);
            channel.basicConsume(
                    stream.name(),
                    false,
                    Map.of("x-stream-offset", "first"),
                    (tag, delivery) -> {
                        names.add(new String(delivery.getBody(), UTF_8).strip());
                        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                        entry.raise();
                    },
                    cancelled -> following = null);
        } catch (IOException e) {
            RabbitConnection.closeQuietly(channel);
            throw RabbitConnection.unchecked(e);
        }
        following = channel;
        for (Duration quiet = FIRST_ENTRIES; entry.await(quiet); ) {
            quiet = FIRST_ENTRIES.dividedBy(5);
        }
        return true;
    }
}
