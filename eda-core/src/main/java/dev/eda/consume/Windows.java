package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.schedule.Scheduler;
import dev.eda.transport.Assignments;
import dev.eda.transport.Partition;
import dev.eda.transport.Receiver;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The partitions that one group has on this instance, each with its window, and the receiver that reads them. */
final class Windows implements Assignments {

    private static final Log log = LogFactory.getLog(Windows.class);

    /** How long a partition that is leaving may go on starting events. */
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

    /** Events are on the heap several times over while they are read and handled. */
    private static final long MAX_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

    private final Map<Partition, Window> windows = new ConcurrentHashMap<>();
    private final Workers workers;
    private final Scheduler scheduler;

    private volatile @Nullable Receiver receiver;
    private Consumer<Window> whenOverdue = Window::abandon;
    private Supplier<Duration> longestAttempt = () -> Duration.ZERO;
    private boolean gained;
    private boolean attemptsHoldPartitions;

    Windows(Workers workers, Scheduler scheduler) {
        this.workers = workers;
        this.scheduler = scheduler;
    }

    /**
     * Starts reading.
     *
     * @param whenOverdue deals with what a leaving partition hasn't finished in time
     * @param longestAttempt how long a leaving partition waits for an attempt that is running
     */
    void open(Function<Assignments, Receiver> opener, Consumer<Window> whenOverdue, Supplier<Duration> longestAttempt) {
        this.whenOverdue = whenOverdue;
        this.longestAttempt = longestAttempt;
        receiver = opener.apply(this);
    }

    /** Null while it isn't reading. */
    @Nullable
    Receiver receiver() {
        return receiver;
    }

    /** Ends the consumer's wait for events. Any thread may call it. */
    void wakeUp() {
        Receiver current = receiver;
        if (current != null) {
            current.wakeUp();
        }
    }

    @Override
    public void gained(Partition partition) {
        windows.put(partition, new Window(workers, this::wakeUp));
        // The poll that is under way was told that there is no room in it.
        wakeUp();
        gained = true;
    }

    @Override
    public boolean revoking(Partition partition) {
        Window window = of(partition);
        boolean drained = drain(window);
        acknowledge(partition, window);
        if (!drained) {
            if (!window.hasDrainedLongerThan(longestAttempt.get().plus(DRAIN_TIMEOUT))) {
                return false;
            }
            log.warn("A listener is still running after its time-out. " + partition
                    + " is handed over all the same, and its unfinished events will be delivered again.");
        }
        lost(partition);
        return true;
    }

    /** Says that a running attempt has nowhere else to go, so that a hand-over is as long as the attempt. */
    void letAttemptsHoldPartitions() {
        attemptsHoldPartitions = true;
    }

    @Override
    public Duration longestAttempt() {
        return attemptsHoldPartitions ? longestAttempt.get() : Duration.ZERO;
    }

    @Override
    public void lost(Partition partition) {
        Window window = requireNonNull(windows.remove(partition));
        window.abandon();
        scheduler.withdraw(window.waitingTasks());
    }

    Window of(Partition partition) {
        return requireNonNull(windows.get(partition), "window");
    }

    Collection<Window> all() {
        return windows.values();
    }

    /** Whether a partition has been gained since this was last asked. */
    boolean takeGained() {
        boolean result = gained;
        gained = false;
        return result;
    }

    Set<Partition> where(Predicate<Window> test) {
        Set<Partition> found = new HashSet<>();
        windows.forEach((partition, window) -> {
            if (test.test(window)) {
                found.add(partition);
            }
        });
        return found;
    }

    /** Whether the events in all windows together have reached their bound on memory. */
    boolean areFull() {
        return windows.values().stream().mapToLong(Window::bytes).sum() >= MAX_BYTES;
    }

    boolean areLimitedByBroker() {
        Receiver current = receiver;
        return current == null || current.limitsUnacknowledged();
    }

    Duration longestWait() {
        return windows.values().stream()
                .map(Window::waited)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** The listeners that hold up a full partition, each with how long it has. */
    Map<String, Duration> blockers() {
        Map<String, Duration> found = new HashMap<>();
        all().forEach(window -> window.blocker()
                .ifPresent(id -> found.merge(id, window.waited(), BinaryOperator.maxBy(Comparator.naturalOrder()))));
        return found;
    }

    void acknowledgeFinished() {
        windows.forEach(this::acknowledge);
    }

    private void acknowledge(Partition partition, Window window) {
        long position = window.takeFinished();
        if (position >= 0) {
            requireNonNull(receiver).acknowledge(partition, position);
        }
    }

    /** Winds every partition down, and returns whether that is complete. */
    boolean drain() {
        return where(window -> !drain(window)).isEmpty();
    }

    private boolean drain(Window window) {
        if (!window.drain() && window.hasDrainedLongerThan(DRAIN_TIMEOUT)) {
            whenOverdue.accept(window);
        }
        return window.drain();
    }

    void throwIfFailed() {
        for (Window window : windows.values()) {
            Throwable cause = window.failure();
            if (cause != null) {
                throw new IllegalStateException("An event could be neither handled nor parked", cause);
            }
        }
    }

    /** Stops reading, until it is opened again. */
    void close() {
        windows.values().forEach(Window::abandon);
        try (Receiver closing = receiver) {
            acknowledgeFinished();
        } finally {
            receiver = null;
            List.copyOf(windows.keySet()).forEach(this::lost);
        }
    }
}
