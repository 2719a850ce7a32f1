package dev.eda.state.follow;

import dev.eda.spi.Monitor;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.Assert;

/** Starts the followers once the application can publish, and holds back its web server and listeners until they are whole. */
public final class Followers implements SmartLifecycle, Monitor {

    /** Between the engine's publishing phase and the web server's. */
    private static final int PHASE = Integer.MAX_VALUE - 3072;

    private final Origins origins;
    private final Duration stalledAfter;
    private final Duration shutdownTimeout;
    private final Map<String, Follower> all = new ConcurrentHashMap<>();
    private final Workers workers;
    private volatile boolean running;

    public Followers(Workers workers, Origins origins, Duration stalledAfter, Duration shutdownTimeout) {
        this.origins = origins;
        this.stalledAfter = stalledAfter;
        this.shutdownTimeout = shutdownTimeout;
        this.workers = workers;
    }

    /** One that is added after the start is whole when this returns. */
    public synchronized Follower add(Sources sources, Sink sink) {
        Assert.isTrue(!all.containsKey(sources.reader()), () -> "There is already a " + sources.reader());
        Follower follower = new Follower(sources, sink, workers);
        if (running) {
            catchUp(List.of(follower));
        }
        all.put(sources.reader(), follower);
        return follower;
    }

    @Override
    public List<Problem> problems() {
        return all.values().stream().flatMap(Follower::problems).toList();
    }

    @Override
    public synchronized void start() {
        catchUp(all.values());
        running = true;
    }

    private void catchUp(Collection<Follower> followers) {
        try {
            followers.forEach(follower -> follower.start(origins));
            followers.forEach(follower -> follower.awaitWhole(stalledAfter));
        } catch (RuntimeException | Error e) {
            // Spring doesn't stop a bean whose start has failed.
            stop(followers);
            throw e;
        }
    }

    @Override
    public synchronized void stop() {
        running = false;
        stop(all.values());
    }

    private void stop(Collection<Follower> followers) {
        followers.forEach(follower -> follower.loop.requestStop());
        followers.forEach(follower -> follower.loop.stop(shutdownTimeout));
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
