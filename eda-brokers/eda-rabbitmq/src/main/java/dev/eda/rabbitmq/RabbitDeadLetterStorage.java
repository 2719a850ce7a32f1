package dev.eda.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.eda.transport.DeadLetterStorage;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Browses a dead-letter queue by taking every message without acknowledging it. Only one instance does so at a time.
 */
record RabbitDeadLetterStorage(RabbitConnection connection, RabbitTopology topology, RabbitSender sender)
        implements DeadLetterStorage {

    /**
     * Each look returns the messages to their queue, and a policy's delivery limit, which beats EDA's own, would drop them
     * in the end. So those that have been returned this often are replaced by copies.
     */
    private static final int MAX_RETURNS = 2;

    private static final int COPIES_A_BATCH = 32;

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
        boolean renewing = false;
        List<InboundMessage> worn = new ArrayList<>();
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
                } else if (renewing || RabbitMessages.returnsOf(message.getProps()) >= MAX_RETURNS) {
                    // All the later ones follow, so that the order stays.
                    renewing = true;
                    worn.add(letter);
                    if (worn.size() == COPIES_A_BATCH) {
                        renew(worn, channel);
                    }
                }
            }
            renew(worn, channel);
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

    /** A message whose copy isn't confirmed stays. */
    private void renew(List<InboundMessage> worn, Channel channel) throws IOException {
        if (worn.isEmpty()) {
            return;
        }
        List<OutboundMessage> copies = new ArrayList<>();
        for (InboundMessage letter : worn) {
            Map<String, String> headers = new HashMap<>(letter.headers());
            headers.keySet().removeIf(name -> name.startsWith("x-"));
            copies.add(new OutboundMessage(letter.topic(), 0, letter.key(), headers, letter.body()));
        }
        List<Integer> unsent =
                sender.send(copies).stream().map(SendFailure::index).toList();
        for (int i = 0; i < worn.size(); i++) {
            if (!unsent.contains(i)) {
                channel.basicAck(worn.get(i).position(), false);
            }
        }
        worn.clear();
    }
}
