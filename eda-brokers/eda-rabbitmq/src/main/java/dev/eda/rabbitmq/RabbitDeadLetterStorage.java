package dev.eda.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.InboundMessage;
import dev.eda.spi.broker.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/** A queue as a shelf. It is read by taking every message without acknowledging it, one instance at a time. */
final class RabbitDeadLetterStorage {

    private final RabbitConnection connection;
    private final RabbitTopology topology;

    RabbitDeadLetterStorage(RabbitConnection connection, RabbitTopology topology) {
        this.connection = connection;
        this.topology = topology;
    }

    void browse(Topic topic, Function<InboundMessage, Broker.Verdict> visitor) {
        if (topology.messagesIn(topic.name()).isPresent()) {
            topology.locks().alone(topic.name() + ":reading", () -> read(topic, visitor));
        }
    }

    private void read(Topic topic, Function<InboundMessage, Broker.Verdict> visitor) {
        // Only those that are there now, since a replay may fail again meanwhile.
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
                if (visitor.apply(RabbitMessages.read(
                                topic, topic.partition(0), tag, message.getProps(), message.getBody()))
                        == Broker.Verdict.REMOVE) {
                    channel.basicAck(tag, false);
                    removed++;
                }
            }
        } catch (IOException e) {
            throw RabbitConnection.unchecked(e);
        } finally {
            RabbitConnection.closeQuietly(channel);
            // The others return a moment after the close, and the next reader must find them.
            int kept = count - removed;
            RabbitLocks.within(
                    Duration.ofSeconds(5),
                    () -> topology.messagesIn(topic.name()).orElse(kept) >= kept);
        }
    }
}
