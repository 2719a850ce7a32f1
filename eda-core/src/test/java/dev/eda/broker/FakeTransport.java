package dev.eda.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.codec.JsonEventSerializer;
import dev.eda.spi.KeyLane;
import dev.eda.spi.PublishTarget;
import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.CompactionKeys;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Provisioning;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import dev.eda.transport.Transport;
import dev.eda.transport.TransportContext;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** A broker that records what it takes, with the engine's parts around it. It can't be read. */
final class FakeTransport implements Transport, Provisioning {
    enum Answer {
        TAKE,
        FAIL,
        /** The broker stores the message, and its confirmation is lost. */
        TAKE_UNCONFIRMED,
        REFUSE
    }

    private static final JsonEventSerializer JSON = new JsonEventSerializer(JsonMapper.shared());

    final ManualPlatform platform = new ManualPlatform();
    final Workers workers = new Workers(new EngineClock(platform));
    final TransportContext context = new TransportContext(
            "fake", "eda", Map.of(), name -> true, true, PublishTarget.UNLIMITED, workers, new CompactionKeys(JSON));
    final Topics topics = new Topics(context, new InboundWire(context, JSON, JSON));
    final OrderedSender sender;

    final Queue<OutboundMessage> taken = new ConcurrentLinkedQueue<>();
    final Set<String> existing = ConcurrentHashMap.newKeySet();
    final List<String> joins = new ArrayList<>();
    volatile Function<OutboundMessage, Answer> answers = message -> Answer.TAKE;
    volatile Predicate<String> failsToPrepare = destination -> false;

    private final boolean keepsOrder;

    FakeTransport() {
        this(true);
    }

    FakeTransport(boolean keepsOrder) {
        this.keepsOrder = keepsOrder;
        this.sender = new OrderedSender(this, topics, JSON);
        topics.connect(this, () -> {});
    }

    /** The id's first letter is the key, so "a2" is the second event of the key "a". An id like "-1" has no key. */
    static Message message(String destination, String id) {
        return new Message(
                destination, id.startsWith("-") ? null : id.substring(0, 1), "type", id, "{}".getBytes(UTF_8));
    }

    static List<Message> messages(String destination, String... ids) {
        return Stream.of(ids).map(id -> message(destination, id)).toList();
    }

    static String idOf(OutboundMessage message) {
        return message.headers().get(OutboundMessage.ID);
    }

    void answer(String id, Answer answer) {
        answers = message -> idOf(message).equals(id) ? answer : Answer.TAKE;
    }

    void failOn(String destination) {
        answers = message -> message.topic().destination().equals(destination) ? Answer.FAIL : Answer.TAKE;
    }

    void recover() {
        answers = message -> Answer.TAKE;
    }

    List<String> takenIds() {
        return taken.stream().map(FakeTransport::idOf).toList();
    }

    List<String> markedIds() {
        return taken.stream()
                .filter(message -> message.headers().containsKey(OutboundMessage.RESENT))
                .map(FakeTransport::idOf)
                .toList();
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(1 << 20, keepsOrder);
    }

    @Override
    public List<SendFailure> send(List<OutboundMessage> batch) {
        List<SendFailure> failures = new ArrayList<>();
        Set<Object> stopped = new HashSet<>();
        for (int i = 0; i < batch.size(); i++) {
            OutboundMessage message = batch.get(i);
            Object lane = KeyLane.of(message.topic().destination(), message.key());
            Answer answer = keepsOrder && stopped.contains(lane) ? Answer.FAIL : answers.apply(message);
            if (answer == Answer.TAKE || answer == Answer.TAKE_UNCONFIRMED) {
                taken.add(message);
            }
            if (answer != Answer.TAKE) {
                stopped.add(lane);
                failures.add(new SendFailure(i, new IllegalStateException(answer.name()), answer == Answer.REFUSE));
            }
        }
        return failures;
    }

    @Override
    public int prepare(Topic topic, boolean create) {
        if (failsToPrepare.test(topic.destination())) {
            throw new IllegalStateException("No access to " + topic.name());
        }
        if (create) {
            existing.add(topic.destination());
        }
        return existing.contains(topic.destination()) ? topic.partitions() : 0;
    }

    @Override
    public Set<String> destinations() {
        return Set.copyOf(existing);
    }

    @Override
    public void join(Topic topic, Membership membership, boolean atEnd) {
        joins.add(topic.destination() + (atEnd ? " at its end" : ""));
    }

    @Override
    public Receiver open(ReceiverSpec spec, Assignments assignments) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
        workers.close();
    }
}
