package dev.eda.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import dev.eda.workers.Signal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A list of names that the namespace shares, such as its destinations. AMQP can't list exchanges, so the names are
 * appended to a stream, which is followed from its beginning. Thread-safe.
 */
final class RabbitCatalog {

    /**
     * A stream reports a length that is some seconds old. Any entries beyond that length arrive well within this time.
     */
    private static final Duration FIRST_ENTRIES = Duration.ofMillis(100);

    /** How long a busy broker may take to deliver an entry that is known to be there. */
    private static final Duration COUNTED_ENTRY = Duration.ofSeconds(3);

    private static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(15);

    /** The header by which an instance recognizes an entry that it has appended itself. */
    private static final String MARK = "eda-mark";

    private record Mark(String id, Signal read) {}

    private final RabbitConnection connection;
    private final RabbitSender sender;
    private final boolean mayCreate;
    private final Topic stream;
    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Channel following;
    private volatile @Nullable Mark awaited;
    private boolean exists;

    RabbitCatalog(RabbitConnection connection, RabbitSender sender, TransportContext context, String name) {
        this.connection = connection;
        this.sender = sender;
        this.mayCreate = context.mayCreate();
        this.stream = context.topic(name, Topic.Kind.FOREIGN, 1);
    }

    String queue() {
        return stream.name();
    }

    /** Whether there is such a stream, even if the node that this instance is connected to has no replica to read. */
    synchronized boolean exists() {
        return names().isPresent() || exists;
    }

    /** Empty if the stream is missing and can't be created, or can't be read. */
    synchronized Optional<Set<String>> names() {
        Channel channel = following;
        return (channel != null && channel.isOpen()) || follow() ? Optional.of(Set.copyOf(names)) : Optional.empty();
    }

    void announce(String name) {
        if (exists() && !names.contains(name)) {
            append(name, Map.of());
            names.add(name);
        }
    }

    /** Appends the name and reads up to that entry, so that the result has all that anybody appended before this call. */
    synchronized Set<String> announceAndCatchUp(String name) {
        Assert.state(
                names().isPresent(),
                () -> "The stream " + stream.name()
                        + " can't be read on this node of RabbitMQ. Run rabbitmq-streams add_replica for it.");
        Mark mark = new Mark(UUID.randomUUID().toString(), connection.workers().newSignal());
        awaited = mark;
        append(name, Map.of(MARK, mark.id()));
        Assert.state(
                mark.read().await(DELIVERY_TIMEOUT),
                () -> "RabbitMQ didn't deliver from " + stream.name() + " within " + DELIVERY_TIMEOUT.toSeconds()
                        + " s");
        return Set.copyOf(names);
    }

    private void append(String name, Map<String, String> headers) {
        sender.send(List.of(new OutboundMessage(stream, 0, null, headers, name.getBytes(UTF_8))))
                .forEach(unsent -> {
                    throw new IllegalStateException(
                            name + " couldn't be announced in " + stream.name(), unsent.cause());
                });
    }

    /** Lists a name that is known to be in the stream, which may not have delivered it yet. */
    void remember(String name) {
        names.add(name);
    }

    /** Stops listing a destination that has been deleted, until it is announced again. */
    void forget(String destination) {
        names.remove(destination);
    }

    private boolean follow() {
        Optional<AMQP.Queue.DeclareOk> declared = connection.attempt(
                channel -> mayCreate
                        ? channel.queueDeclare(stream.name(), true, false, false, Map.of("x-queue-type", "stream"))
                        : channel.queueDeclarePassive(stream.name()),
                AMQP.NOT_FOUND,
                AMQP.PRECONDITION_FAILED);
        exists = declared.isPresent();
        if (declared.isEmpty()) {
            return false;
        }
        names.clear();
        Signal entry = connection.workers().newSignal();
        AtomicInteger unread = new AtomicInteger(declared.get().getMessageCount());
        Channel channel = connection.open();
        try {
            channel.basicQos(1_000);
            channel.basicConsume(
                    stream.name(),
                    false,
                    Map.of("x-stream-offset", "first"),
                    (tag, delivery) -> {
                        read(delivery);
                        channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                        unread.decrementAndGet();
                        entry.raise();
                    },
                    cancelled -> following = null);
        } catch (IOException e) {
            RabbitConnection.closeQuietly(channel);
            if (RabbitConnection.isRefusal(e, AMQP.PRECONDITION_FAILED)) {
                return false;
            }
            throw RabbitConnection.unchecked(e);
        }
        following = channel;
        for (Duration quiet = FIRST_ENTRIES; entry.await(unread.get() > 0 ? COUNTED_ENTRY : quiet); ) {
            quiet = FIRST_ENTRIES.dividedBy(5);
        }
        return true;
    }

    private void read(Delivery entry) {
        names.add(new String(entry.getBody(), UTF_8).strip());
        Mark mark = awaited;
        Map<String, Object> headers = entry.getProperties().getHeaders();
        if (mark != null && headers != null && mark.id().equals(String.valueOf(headers.get(MARK)))) {
            mark.read().raise();
        }
    }
}
