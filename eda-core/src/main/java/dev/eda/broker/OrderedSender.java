package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.spi.Capabilities;
import dev.eda.spi.Message;
import dev.eda.spi.OutboundMessage;
import dev.eda.spi.SendFailure;
import dev.eda.spi.Transport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Sends batches so that a failure leaves at most a prefix of each key's messages on the broker. Thread-safe. */
final class OrderedSender {

    private record Item(int index, Object lane, OutboundMessage outbound) {}

    private final Transport broker;
    private final Capabilities capabilities;
    private final Topics topics;
    private final OutboundWire wire;

    OrderedSender(Transport broker, Topics topics, EventSerializer serializer) {
        this.broker = broker;
        this.capabilities = broker.capabilities();
        this.topics = topics;
        this.wire = new OutboundWire(topics, serializer, capabilities.maxBodySize());
    }

    long maxEventSize() {
        return capabilities.maxBodySize();
    }

    void check(EventEnvelope event) {
        wire.check(event);
    }

    /** Returns what isn't confirmed, in the batch's order. Only the first unsent message of a key counts as refused. */
    List<SendFailure> send(List<Message> batch) {
        return send(batch, message -> false);
    }

    /** The same, with {@link OutboundMessage#RESENT} on those that pass the test. */
    List<SendFailure> send(List<Message> batch, Predicate<Message> resent) {
        List<SendFailure> unsent = new ArrayList<>(0);
        List<Item> items = items(batch, resent, unsent);
        Map<Object, Throwable> stopped = new HashMap<>();
        for (List<Item> wave : items.size() < 2 || capabilities.keepsOrderInBatch() ? List.of(items) : waves(items)) {
            send(wave, stopped, unsent);
        }
        if (unsent.isEmpty()) {
            return unsent;
        }
        unsent.sort(Comparator.comparingInt(SendFailure::index));
        Set<Object> lanes = new HashSet<>();
        return unsent.stream()
                .map(failure -> {
                    Message message = batch.get(failure.index());
                    topics.invalidate(message.destination());
                    return lanes.add(message.lane())
                            ? failure
                            : new SendFailure(failure.index(), failure.cause(), false);
                })
                .toList();
    }

    /** Sends a message that isn't an event, such as a dead letter, and throws unless it is confirmed. */
    void sendOrThrow(OutboundMessage outbound) {
        boolean confirmed = false;
        try {
            List<SendFailure> unsent = broker.send(List.of(outbound));
            confirmed = unsent.isEmpty();
            if (!confirmed) {
                throw new EventPublishException(
                        outbound.topic().name() + " didn't take a message",
                        unsent.get(0).cause());
            }
        } finally {
            if (!confirmed) {
                topics.invalidate(outbound.topic().destination());
            }
        }
    }

    /**
     * Encodes the batch. Once a message fails here, the later ones of its destination are held back to keep their
     * order.
     */
    private List<Item> items(List<Message> batch, Predicate<Message> resent, List<SendFailure> unsent) {
        List<Item> items = new ArrayList<>(batch.size());
        Map<String, RuntimeException> failed = new HashMap<>();
        for (int i = 0; i < batch.size(); i++) {
            Message message = batch.get(i);
            RuntimeException earlier = failed.get(message.destination());
            if (earlier != null) {
                unsent.add(new SendFailure(i, earlier, false));
                continue;
            }
            try {
                items.add(new Item(
                        i,
                        message.lane(),
                        wire.write(topics.ready(message.destination()), message, resent.test(message))));
            } catch (RuntimeException e) {
                failed.put(message.destination(), e);
                unsent.add(new SendFailure(i, e, e instanceof EventSerializationException));
            }
        }
        return items;
    }

    /** Splits a batch into waves: the first message of every key, then the second of every key, and so on. */
    private static List<List<Item>> waves(List<Item> items) {
        List<List<Item>> waves = new ArrayList<>();
        Map<Object, Integer> counts = new HashMap<>();
        for (Item item : items) {
            int number = counts.merge(item.lane(), 1, Integer::sum);
            if (number > waves.size()) {
                waves.add(new ArrayList<>());
            }
            waves.get(number - 1).add(item);
        }
        return waves;
    }

    private void send(List<Item> wave, Map<Object, Throwable> stopped, List<SendFailure> unsent) {
        List<Item> going = new ArrayList<>(wave.size());
        List<OutboundMessage> outbound = new ArrayList<>(wave.size());
        for (Item item : wave) {
            Throwable cause = stopped.isEmpty() ? null : stopped.get(item.lane());
            if (cause != null) {
                unsent.add(new SendFailure(item.index(), cause, false));
            } else {
                going.add(item);
                outbound.add(item.outbound());
            }
        }
        List<SendFailure> failures;
        try {
            failures = outbound.isEmpty() ? List.of() : broker.send(outbound);
        } catch (RuntimeException e) {
            failures = SendFailure.range(0, outbound.size(), e);
        }
        for (SendFailure failure : failures) {
            Item item = going.get(failure.index());
            stopped.put(item.lane(), failure.cause());
            unsent.add(new SendFailure(item.index(), failure.cause(), failure.refused()));
        }
    }
}
