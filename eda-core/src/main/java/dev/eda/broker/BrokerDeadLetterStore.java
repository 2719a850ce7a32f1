package dev.eda.broker;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.consume.ConsumerContext;
import dev.eda.deliver.DeadLetterReporter;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.spi.Failure;
import dev.eda.spi.Message;
import dev.eda.spi.Progress;
import dev.eda.spi.Received;
import dev.eda.spi.broker.DeadLetterStorage;
import dev.eda.spi.broker.DeadLetterStorage.Verdict;
import dev.eda.spi.broker.InboundMessage;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;

/**
 * One group's dead letters on a broker, which has no index: each call reads them all once. A replay travels through the
 * group's own topic, so that no other group sees it, and any instance may ask for it.
 */
public final class BrokerDeadLetterStore implements DeadLetterSource {

    private static final Log log = LogFactory.getLog(BrokerDeadLetterStore.class);
    private static final String PREFIX = "b-";

    private final DeadLetterStorage storage;
    private final Topics topics;
    private final OrderedSender sender;
    private final String group;
    private final ConsumerContext context;

    BrokerDeadLetterStore(
            DeadLetterStorage storage, Topics topics, OrderedSender sender, String group, ConsumerContext context) {
        this.storage = storage;
        this.topics = topics;
        this.sender = sender;
        this.group = group;
        this.context = context;
    }

    /** Returns the new entry once the broker has confirmed it. */
    public DeadLetterEntry add(String listenerId, Message message, Failure failure, int attempts) {
        DeadLetterMessage letter =
                new DeadLetterMessage(PREFIX + UUID.randomUUID(), listenerId, message, failure, attempts);
        sender.sendOrThrow(letter.on(topics.ready(topics.deadLettersOf(group))));
        return entry(letter);
    }

    @Override
    public Optional<DeadLetterEntry> find(String id) {
        List<DeadLetterEntry> found = new ArrayList<>();
        forId(id, Verdict.KEEP, letter -> found.add(entry(letter)));
        return found.stream().findFirst();
    }

    @Override
    public List<DeadLetterEntry> find(DeadLetterFilter filter, int limit) {
        List<DeadLetterEntry> found = new ArrayList<>();
        forEach(
                letter -> found.size() < limit && matches(filter, letter),
                Verdict.KEEP,
                letter -> found.add(entry(letter)));
        return found;
    }

    @Override
    public long count(DeadLetterFilter filter) {
        return forEach(letter -> matches(filter, letter), Verdict.KEEP, letter -> {});
    }

    @Override
    public boolean replay(String id) {
        return forId(id, Verdict.REMOVE, this::resend);
    }

    @Override
    public long replay(DeadLetterFilter filter, Progress progress) {
        return remove(filter, this::resend, progress);
    }

    @Override
    public void forEach(DeadLetterFilter filter, Consumer<DeadLetterEntry> action) {
        forEach(letter -> matches(filter, letter), Verdict.KEEP, letter -> action.accept(entry(letter)));
    }

    /** A job can only be cancelled between dead letters, so that none is both resent and kept. */
    private long remove(DeadLetterFilter filter, Consumer<DeadLetterMessage> action, Progress progress) {
        return forEach(letter -> matches(filter, letter), Verdict.REMOVE, letter -> {
            progress.advance(1);
            action.accept(letter);
        });
    }

    @Override
    public boolean discard(String id) {
        return forId(id, Verdict.REMOVE, letter -> {});
    }

    @Override
    public long discard(DeadLetterFilter filter, Progress progress) {
        return remove(filter, letter -> {}, progress);
    }

    void countByDestination(Map<String, Long> counts) {
        forEach(
                letter -> true,
                Verdict.KEEP,
                letter -> counts.merge(letter.message().destination(), 1L, Long::sum));
    }

    private void resend(DeadLetterMessage letter) {
        sender.sendOrThrow(letter.on(topics.ready(topics.replaysOf(group))));
    }

    private boolean forId(String given, Verdict verdict, Consumer<DeadLetterMessage> action) {
        String id = given.strip();
        return id.startsWith(PREFIX) && forEach(letter -> letter.id().equals(id), verdict, action) > 0;
    }

    /** Calls run one at a time, so that two threads don't both replay the same dead letter. */
    private synchronized long forEach(
            Predicate<DeadLetterMessage> chosen, Verdict verdict, Consumer<DeadLetterMessage> action) {
        AtomicLong count = new AtomicLong();
        try {
            storage.browse(topics.deadLettersOf(group), inbound -> {
                DeadLetterMessage letter = readOrNull(inbound);
                if (letter == null || !chosen.test(letter)) {
                    return Verdict.KEEP;
                }
                action.accept(letter);
                count.incrementAndGet();
                return verdict;
            });
        } catch (CancellationException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new DataAccessResourceFailureException(
                    "The broker failed while the dead letters of " + group + " were read or changed", e);
        }
        return count.get();
    }

    private static @Nullable DeadLetterMessage readOrNull(InboundMessage inbound) {
        try {
            return DeadLetterMessage.read(inbound);
        } catch (IllegalArgumentException | DateTimeException e) {
            log.warn("A message on " + inbound.topic().name() + " isn't a dead letter, and is left where it is");
            return null;
        }
    }

    private boolean matches(DeadLetterFilter filter, DeadLetterMessage letter) {
        return filter.equals(DeadLetterFilter.all()) || filter.matches(entry(letter));
    }

    private DeadLetterEntry entry(DeadLetterMessage letter) {
        Received event = new Received(
                topics.deadLettersOf(group).partition(0),
                0,
                letter.message(),
                letter.failure().at());
        return DeadLetterReporter.entry(
                letter.id(),
                letter.listenerId(),
                context.reader().asStored(event),
                letter.failure(),
                letter.attempts());
    }
}
