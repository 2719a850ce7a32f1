package dev.eda.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.eda.transport.DeadLetterStorage;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/**
 * Browses a dead-letter queue by taking every message without acknowledging it. Only one instance does so at a time.
 */
record RabbitDeadLetterStorage(RabbitConnection connection, RabbitTopology topology) implements DeadLetterStorage {

    @Override
    public void browse(Topic topic, Function<InboundMessage, Verdict> visitor) {
        if (topology.messagesIn(topic.name()).isPresent()) {
            topology.locks().withLock(topic.name() + ":reading", () -> read(topic, visitor));
        }
    }

    private void read(Topic topic, Function<InboundMessage, Verdict> visitor) {
        // Only the messages that are there now are read, since a replayed one may fail and come back meanwhile.
        int count = topology.messagesIn(topic.name()).orElse(0);
        int removed = 0;
        Channel channel = connection.open();
        try {
            for (int i = 0; i < count; i++) {
                GetResponse message = channel.basicGet(topic.name(), false);
                if (message == null) {
                    break;
                }
                long tag = message.getEnvelope().getDeliveryTag();
                InboundMessage letter = RabbitMessages.read(
                        topic,
                        topic.partition(0),
                        tag,
                        message.getProps(),
                        message.getBody(),
                        connection.workers().systemTime());
                if (visitor.apply(letter) == Verdict.REMOVE) {
                    channel.basicAck(tag, false);
                    removed++;
                }
            }
        } catch (IOException e) {
            throw RabbitConnection.unchecked(e);
        } finally {
            RabbitConnection.closeQuietly(channel);
            // The kept messages return to the queue a moment after the close, and the next reader must find them there.
            int kept = count - removed;
            connection
                    .workers()
                    .waitUntil(() -> topology.messagesIn(topic.name()).orElse(kept) >= kept, Duration.ofSeconds(5));
        }
    }
}
