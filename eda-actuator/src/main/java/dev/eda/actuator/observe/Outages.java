package dev.eda.actuator.observe;

import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Knows which servers fail or keep the sampler waiting. One thread asks them, and any may read. */
public final class Outages {

    static final String DATABASE = "the database";

    private static final Duration PATIENCE = Duration.ofSeconds(4);

    /** The exception is null while there is no answer at all. */
    public record Outage(
            String what, Instant since, @Nullable String exception) {}

    private record Question(Outage unanswered, Stopwatch waited) {}

    private final Workers workers;
    private final Map<String, Outage> failed = new ConcurrentHashMap<>();
    private volatile @Nullable Question open;

    Outages(Workers workers) {
        this.workers = workers;
    }

    <T> T ask(String what, Supplier<T> question) {
        Instant now = workers.clock().now();
        open = new Question(new Outage(what, now, null), workers.stopwatch());
        try {
            T answer = question.get();
            failed.remove(what);
            return answer;
        } catch (RuntimeException e) {
            failed.putIfAbsent(
                    what,
                    new Outage(
                            what,
                            now,
                            NestedExceptionUtils.getMostSpecificCause(e)
                                    .getClass()
                                    .getName()));
            throw e;
        } finally {
            open = null;
        }
    }

    List<Outage> current() {
        Map<String, Outage> all = new TreeMap<>(failed);
        Question question = open;
        if (question != null && question.waited().hasReached(PATIENCE)) {
            all.putIfAbsent(question.unanswered().what(), question.unanswered());
        }
        return List.copyOf(all.values());
    }
}
