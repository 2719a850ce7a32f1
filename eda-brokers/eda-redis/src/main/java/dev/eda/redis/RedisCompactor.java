package dev.eda.redis;

import static java.util.Objects.requireNonNullElse;

import dev.eda.Digest;
import dev.eda.EventEnvelope;
import dev.eda.transport.CompactionKeys;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.stream.ByteRecord;

/** Deletes the entries that later ones have replaced, among those that every group has acknowledged. */
record RedisCompactor(Redis redis, RedisKeys keys, TransportContext context) {

    private static final int PAGE = 100;

    /** Compacts a bounded number of each stream's entries, and returns whether there may be more. */
    boolean compact(String destination, int partitions) {
        Topic topic = context.topic(destination, Topic.Kind.EVENTS, partitions);
        boolean more = false;
        for (int number = 0; number < partitions; number++) {
            more |= compact(topic, number);
        }
        return more;
    }

    private boolean compact(Topic topic, int number) {
        String stream = keys.stream(topic, number);
        List<?> reply = redis.run(Redis.Script.UNCOMPACTED, List.of(stream, keys.history()), List.of());
        String compacted = Redis.text(reply.get(0));
        List<ByteRecord> entries = redis.range(
                stream,
                compacted,
                reply.size() > 1 ? Range.Bound.exclusive(Redis.text(reply.get(1))) : Range.Bound.unbounded(),
                PAGE);
        if (entries.isEmpty()) {
            return false;
        }
        List<Object> arguments = new ArrayList<>(List.of(compacted));
        for (ByteRecord each : entries) {
            Message message = messageOf(RedisEntries.read(topic, topic.partition(number), 0, stream, each));
            String entity = Digest.of(requireNonNullElse(message.key(), ""));
            String slot = context.slots().of(message);
            String own = slot == null ? "" : entity + Digest.of(slot);
            arguments.addAll(List.of(each.getId().getValue(), own, CompactionKeys.deletesKey(message) ? entity : own));
        }
        redis.run(Redis.Script.COMPACT, List.of(stream, keys.history(), keys.slots(stream)), arguments);
        return true;
    }

    private static Message messageOf(InboundMessage entry) {
        Map<String, String> headers = entry.headers();
        return new Message(
                entry.topic().destination(),
                entry.key(),
                entry.body() == null
                        ? EventEnvelope.TOMBSTONE
                        : headers.getOrDefault(OutboundMessage.TYPE, Message.UNREADABLE),
                headers.getOrDefault(OutboundMessage.ID, ""),
                requireNonNullElse(entry.body(), new byte[0]));
    }
}
