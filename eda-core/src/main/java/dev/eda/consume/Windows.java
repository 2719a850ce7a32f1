package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.Assignments;
import dev.eda.spi.Membership;
import dev.eda.spi.Partition;
import dev.eda.spi.Provider;
import dev.eda.spi.Receiver;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The partitions that one receiver has been given, each with its window. */
final class Windows implements Assignments {

    private static final Log log = LogFactory.getLog(Windows.class);

    /** How long a partition that is leaving may go on starting events. */
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

    private final Map<Partition, Window> windows = new ConcurrentHashMap<>();
    private final Workers workers;
    private final Receiver receiver;
    private final Duration shutdownTimeout;
    private boolean gained;
    private volatile @Nullable Throwable failure;

    Windows(
            Provider provider,
            Membership membership,
            Supplier<SubscribedDestinations> wanted,
            Workers workers,
            Duration shutdownTimeout) {
        this.workers = workers;
        this.shutdownTimeout = shutdownTimeout;
        receiver = provider.open(membership, wanted, this);
    }

    Receiver receiver() {
        return receiver;
    }

    @Override
    public void gained(Partition partition) {
        windows.put(partition, new Window(workers, receiver::wakeUp));
        // The poll that is under way was told that there is no room in it.
        receiver.wakeUp();
        gained = true;
    }

    @Override
    public boolean revoking(Partition partition) {
        Window window = of(partition);
        boolean drained = window.drain(DRAIN_TIMEOUT);
        acknowledge(partition, window);
        if (!drained) {
            // Nothing new begins meanwhile, so a listener that hangs would stop all the partition's keys for good.
            if (!window.hasDrainedLongerThan(shutdownTimeout)) {
                return false;
            }
            log.warn("A listener is still running after eda.shutdown-timeout. " + partition
                    + " is handed over all the same, and its unfinished events will be delivered again.");
            window.abandon();
        }
        windows.remove(partition);
        return true;
    }

    @Override
    public void lost(Partition partition) {
        requireNonNull(windows.remove(partition)).abandon();
    }

    @Nullable
    Window find(Partition partition) {
        return windows.get(partition);
    }

    Window of(Partition partition) {
        return requireNonNull(windows.get(partition), "window");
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

    Duration longestWait() {
        return windows.values().stream()
                .map(Window::waited)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    void acknowledgeFinished() {
        windows.forEach(this::acknowledge);
    }

    private void acknowledge(Partition partition, Window window) {
        long position = window.takeFinished();
        if (position >= 0) {
            receiver.acknowledge(partition, position);
        }
    }

    /** Winds every partition down, and returns whether that is complete. */
    boolean drain() {
        return where(window -> !window.drain(DRAIN_TIMEOUT)).isEmpty();
    }

    /**
     * Called in a lane when the engine itself failed, parking for example. The event is unfinished, so the later
     * ones of its key must not begin; everything is fetched again by a new receiver.
     */
    void fail(Window window, Throwable cause) {
        window.abandon();
        failure = cause;
        receiver.wakeUp();
    }

    void throwIfFailed() {
        Throwable cause = failure;
        if (cause != null) {
            throw new IllegalStateException("An event could be neither handled nor parked", cause);
        }
    }

    void close() {
        windows.values().forEach(Window::abandon);
        try (receiver) {
            acknowledgeFinished();
        }
    }
}
