package dev.eda.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import dev.eda.workers.Loop;
import dev.eda.workers.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Tracks a group's instances, each of which announces once a second which destinations it reads. */
final class RabbitMembers implements AutoCloseable {

    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(5);

    private record Member(Set<String> destinations, Stopwatch silence) {}

    private final RabbitConnection consuming;
    private final RabbitConnection publishing;
    private final String exchange;
    private final String instance;
    private final Runnable onChange;
    private final Set<String> mine = ConcurrentHashMap.newKeySet();
    private final Map<String, Member> members = new ConcurrentHashMap<>();
    private final AtomicBoolean changed = new AtomicBoolean();
    private @Nullable Channel listening;

    /** The announcements have a loop of their own, because publishing can block and the receiver's thread must not. */
    private final Loop loop;

    RabbitMembers(
            RabbitConnection consuming,
            RabbitConnection publishing,
            String exchange,
            String instance,
            Runnable onChange) {
        this.consuming = consuming;
        this.publishing = publishing;
        this.exchange = exchange;
        this.instance = instance;
        this.onChange = onChange;
        this.loop = consuming.workers().loop("eda-rabbitmq-heartbeat", new Loop.Job() {
            @Override
            public Duration round() {
                announce();
                return HEARTBEAT;
            }

            @Override
            public void finish() {
                mine.clear();
                announce();
            }
        });
    }

    void join(String destination) {
        if (listening == null) {
            listen();
        }
        mine.add(destination);
        loop.start();
        loop.wakeUp();
    }

    private void listen() {
        Channel channel = consuming.open();
        listening = channel;
        String queue = exchange + ":" + instance;
        try {
            channel.queueDeclare(queue, false, true, true, Map.of("x-queue-type", "classic"));
            channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, true, true, null);
            channel.queueBind(queue, exchange, "");
            channel.basicConsume(
                    queue,
                    true,
                    (tag, delivery) -> onAnnouncement(
                            new String(delivery.getBody(), UTF_8).lines().toList()),
                    tag -> {});
        } catch (IOException e) {
            throw RabbitConnection.unchecked(e);
        }
    }

    /** The first line is the instance, and the others are its destinations. */
    private void onAnnouncement(List<String> lines) {
        if (lines.isEmpty() || lines.get(0).equals(instance)) {
            return;
        }
        Set<String> destinations = Set.copyOf(lines.subList(1, lines.size()));
        Member before = members.put(
                lines.get(0), new Member(destinations, consuming.workers().stopwatch()));
        if (before == null || !before.destinations().equals(destinations)) {
            changed.set(true);
            onChange.run();
            loop.wakeUp();
        }
    }

    private void announce() {
        if (publishing.blockedBy() == null && requireNonNull(listening).isOpen()) {
            publishing.call(channel -> {
                channel.basicPublish(exchange, "", null, (instance + "\n" + String.join("\n", mine)).getBytes(UTF_8));
                return true;
            });
        }
    }

    List<String> of(String destination) {
        members.values().removeIf(member -> member.silence().hasReached(MAX_SILENCE));
        return members.entrySet().stream()
                .filter(member -> member.getValue().destinations().contains(destination))
                .map(Map.Entry::getKey)
                .toList();
    }

    boolean takeChanged() {
        return changed.getAndSet(false);
    }

    void throwIfDisconnected() {
        if (listening != null && !listening.isOpen()) {
            throw new IllegalStateException("The connection to RabbitMQ has been lost", listening.getCloseReason());
        }
    }

    @Override
    public void close() {
        loop.stop(Duration.ofSeconds(1));
        if (listening != null) {
            RabbitConnection.closeQuietly(listening);
        }
    }
}
