package dev.eda.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/** A queue as a shelf. It is read by taking every message without acknowledging it, one instance at a time. */
final class RabbitShelf {

    private final RabbitConnection connection;
    private final RabbitTopology topology;

    RabbitShelf(RabbitConnection connection, RabbitTopology topology) {
        this.connection = connection;
        this.topology = topology;
    }

    void browse(Topic shelf, Function<Fetched, Broker.Verdict> visitor) {
        if (topology.messagesIn(shelf.name()).isPresent()) {
            topology.locks().alone(shelf.name() + ":reading", () -> read(shelf, visitor));
        }
    }

    private void read(Topic shelf, Function<Fetched, Broker.Verdict> visitor) {
        // Only those that are there now, since a replay may fail again meanwhile.
        int count = topology.messagesIn(shelf.name()).orElse(0);
        int removed = 0;
        Channel channel = connection.open();
        try {
            for (int i = 0; i < count; i++) {
                GetResponse message = channel.basicGet(shelf.name(), false);
                if (message == null) {
                    break;
                }
                long tag = message.getEnvelope().getDeliveryTag();
                if (visitor.apply(RabbitMessages.read(
                                shelf, shelf.partition(0), tag, message.getProps(), message.getBody()))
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
                    () -> topology.messagesIn(shelf.name()).orElse(kept) >= kept);
        }
    }
}
