package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.cqrs.NoHandlerException;
import dev.eda.cqrs.channel.Channels;
import dev.eda.engine.EngineSettings;
import dev.eda.engine.ModuleContext;
import dev.eda.store.Storage;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Knows whether another application handles a type, since the bus drops what nobody listens to. It reads a shared
 * database's roster, and where there is none it asks over the bus. An application that is down still counts, since its
 * commands wait for it. One that runs without the handler doesn't. Thread-safe.
 */
public final class Directory {

    static final String WHO_HANDLES = "eda.who-handles";

    /** In a question: the listener's id. */
    static final String LISTENER = "listener";

    /** In a question: the group that had the listener. Only that one answers if it hasn't, with a failure. */
    static final String FORMER_GROUP = "group";

    private static final Duration MAX_WAIT = Duration.ofSeconds(10);
    private static final Duration BRIEF_WAIT = Duration.ofSeconds(1);
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(5);

    /** As long as the roster lists an application that is down. */
    private static final Duration MAX_SILENCE = Duration.ofDays(1);

    private record Answer(String group, Instant at) {}

    private record Found(Set<String> groups, Instant at) {}

    private final ModuleContext engine;
    private final Requests requests;
    private final EngineClock clock;
    private final Map<String, Found> lastFound = new ConcurrentHashMap<>();
    private final Map<String, Answer> lastAnswers = new ConcurrentHashMap<>();
    private final Executor helpers;

    Directory(ModuleContext engine, Requests requests) {
        this.engine = engine;
        this.requests = requests;
        this.clock = engine.workers().clock();
        this.helpers = engine.workers().executor("eda-directory-");
    }

    /** Returns the groups that have the handler. */
    Set<String> requireHandler(EventEnvelope message, Duration timeout) {
        String id = Handlers.listenerId(message.destination(), message.eventType());
        boolean command = message.destination().equals(Channels.COMMANDS);
        Found found = lastFound.get(id);
        // Only commands are checked again: one whose handler has gone becomes a dead letter, where a query just times
        // out.
        if (found != null && (!command || isWithin(LOOK_AGAIN_AFTER, found.at()))) {
            return found.groups();
        }
        String provider = engine.settings().providerOf(message.destination());
        String nobody = "No handler for the " + id.replaceFirst(":", " '") + "'";
        if (EngineSettings.isInProcess(provider)) {
            throw new NoHandlerException(
                    nobody + " is in this application, and the provider " + provider + " reaches no other");
        }
        boolean rosterKnowsAll = command && provider.equals(Storage.PROVIDER);
        Set<String> groups = groupsInRoster(id);
        if (groups.isEmpty()) {
            if (rosterKnowsAll || !(lastAnswerHolds(id) || answers(id, timeout))) {
                throw new NoHandlerException(nobody + " is in this application, or in another that is running");
            }
            groups = Stream.ofNullable(lastAnswers.get(id)).map(Answer::group).collect(Collectors.toSet());
        }
        lastFound.put(id, new Found(groups, clock.now()));
        return groups;
    }

    /** In either direction, since a test may have set the clock back. */
    private boolean isWithin(Duration limit, Instant then) {
        return Math.abs(clock.now().toEpochMilli() - then.toEpochMilli()) < limit.toMillis();
    }

    private Set<String> groupsInRoster(String listenerId) {
        Storage storage = engine.storage();
        if (storage == null) {
            return Set.of();
        }
        Map<String, Boolean> groups = storage.groupsWith(listenerId);
        if (groups.isEmpty() || groups.containsValue(true)) {
            return running(groups);
        }
        boolean down = briefly(() -> !groups.keySet().stream().allMatch(storage.maintenance()::isRunning))
                .orElse(true);
        // It may have come back with its handler just now.
        return down ? groups.keySet() : running(storage.groupsWith(listenerId));
    }

    private static Set<String> running(Map<String, Boolean> groups) {
        return groups.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Whether the group that has answered before says the same now, or is down. */
    private boolean lastAnswerHolds(String listenerId) {
        Answer last = lastAnswers.get(listenerId);
        if (last == null) {
            return false;
        }
        Supplier<Boolean> stillThere =
                () -> ask(listenerId, last.group(), MAX_WAIT).join().failure() == null;
        return briefly(stillThere).orElseGet(() -> isWithin(MAX_SILENCE, last.at()));
    }

    /** Whether anybody says that it has the handler. It asks repeatedly, since a broker may still be assigning a new topic. */
    private boolean answers(String listenerId, Duration timeout) {
        Duration limit = timeout.compareTo(MAX_WAIT) < 0 ? timeout : MAX_WAIT;
        CompletableFuture<Reply> any =
                new CompletableFuture<Reply>().orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS);
        while (!any.isDone()) {
            var unused = ask(listenerId, "", limit).thenAccept(any::complete);
            Requests.await(any.copy().orTimeout(BRIEF_WAIT.toMillis(), TimeUnit.MILLISECONDS));
        }
        return !any.isCompletedExceptionally();
    }

    /** It remembers the answer, even one that comes after the sender has stopped waiting. */
    private CompletableFuture<Reply> ask(String listenerId, String formerGroup, Duration timeout) {
        EventEnvelope question = EventEnvelope.builder(Channels.QUERIES, WHO_HANDLES)
                .payload(Map.of(LISTENER, listenerId, FORMER_GROUP, formerGroup))
                .build();
        return requests.query(question, timeout).thenApply(reply -> {
            if (reply.failure() == null) {
                lastAnswers.put(listenerId, new Answer(reply.results().get(0), clock.now()));
            } else {
                lastAnswers.remove(listenerId);
            }
            return reply;
        });
    }

    /**
     * Nothing if it fails or takes long. It runs on another thread, since a sender mustn't wait for a broker that is
     * down, or for a second connection while it holds the pool's last.
     */
    private Optional<Boolean> briefly(Supplier<Boolean> test) {
        return Requests.await(
                CompletableFuture.supplyAsync(test, helpers).orTimeout(BRIEF_WAIT.toMillis(), TimeUnit.MILLISECONDS));
    }
}
