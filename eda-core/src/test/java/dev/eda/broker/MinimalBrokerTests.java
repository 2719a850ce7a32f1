package dev.eda.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.eda.EventEnvelope;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.CompactionKeys;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import dev.eda.transport.Transport;
import dev.eda.transport.TransportContext;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** An adapter that has the required methods and no optional ability. */
class MinimalBrokerTests {

    private static final JsonEventSerializer JSON = new JsonEventSerializer(JsonMapper.shared());

    private final ListBroker broker = new ListBroker();

    private final TransportContext context = new TransportContext(
            "list",
            "eda",
            Map.of(),
            name -> true,
            true,
            PublishTarget.UNLIMITED,
            new Workers(new EngineClock()),
            new CompactionKeys(JSON));
    private final Topics topics = new Topics(context, new InboundWire(context, JSON, JSON));
    private final Discovery discovery = new Discovery(broker, topics, context, false);

    @Test
    void carriesEventsToAGroup() {
        EventEnvelope event =
                EventEnvelope.builder("orders", "placed").key("o1").build();
        Message message = Message.of(event, JSON.serialize(event));

        assertThat(new OrderedSender(broker, topics, JSON).send(List.of(message)))
                .isEmpty();

        try (Receiver receiver = open()) {
            assertThat(receiver.poll(Set.of(), Duration.ZERO))
                    .extracting(Received::message, Received::arrivedAt)
                    .containsExactly(tuple(message, Instant.EPOCH));
        }
    }

    @Test
    void givesEachReceiverItsTopicsOnce() {
        try (Receiver receiver = open()) {
            assertThat(receiver.isCaughtUp()).isFalse();
            receiver.poll(Set.of(), Duration.ZERO);
            receiver.poll(Set.of(), Duration.ZERO);

            assertThat(broker.followed).extracting(Topic::name).containsExactly("eda.orders");
            assertThat(receiver.isCaughtUp()).isTrue();
        }
    }

    private Receiver open() {
        return discovery.open(
                Membership.of("app"), () -> new SubscribedDestinations(false, Set.of("orders")), Assignments.IGNORED);
    }

    private static final class ListBroker implements Transport {

        final List<OutboundMessage> sent = new ArrayList<>();
        final List<Topic> followed = new ArrayList<>();

        @Override
        public Capabilities capabilities() {
            return new Capabilities(1 << 20, true);
        }

        @Override
        public List<SendFailure> send(List<OutboundMessage> batch) {
            sent.addAll(batch);
            return List.of();
        }

        @Override
        public Receiver open(ReceiverSpec spec, Assignments assignments) {
            return new Receiver() {
                @Override
                public List<Received> poll(Set<Partition> wanted, Duration wait) {
                    spec.followNewTopics(followed::add);
                    return spec.decode(sent.stream().map(ListBroker::inbound).toList());
                }

                @Override
                public void acknowledge(Partition partition, long position) {}

                @Override
                public boolean isCaughtUp() {
                    return spec.followsAll();
                }

                @Override
                public void wakeUp() {}

                @Override
                public void close() {}
            };
        }

        private static InboundMessage inbound(OutboundMessage message) {
            Topic topic = message.topic();
            return new InboundMessage(
                    topic,
                    topic.partition(message.partition()),
                    0,
                    message.key(),
                    message.headers(),
                    message.body(),
                    Instant.EPOCH.plusNanos(999_999),
                    () -> "0");
        }

        @Override
        public void close() {}
    }
}
