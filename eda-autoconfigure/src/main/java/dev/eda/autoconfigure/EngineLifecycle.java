package dev.eda.autoconfigure;

import dev.eda.engine.Engine;
import java.util.function.BooleanSupplier;
import org.springframework.context.SmartLifecycle;

/** Starts and stops one half of the engine in its phase. Both halves can be restarted, as a paused context needs. */
final class EngineLifecycle implements SmartLifecycle {

    /** With Kafka's containers: listeners stop before the web server drains. */
    static final int CONSUMING_PHASE = Integer.MAX_VALUE - 100;

    /** Below the web server, so that its last requests can publish, and above the executors that may run listeners. */
    static final int PUBLISHING_PHASE = Integer.MAX_VALUE - 4096;

    private final int phase;
    private final Runnable start;
    private final Runnable stop;
    private final BooleanSupplier running;

    private EngineLifecycle(int phase, Runnable start, Runnable stop, BooleanSupplier running) {
        this.phase = phase;
        this.start = start;
        this.stop = stop;
        this.running = running;
    }

    static EngineLifecycle publishing(Engine engine) {
        return new EngineLifecycle(
                PUBLISHING_PHASE, engine::startPublishing, engine::stopPublishing, engine::isPublishing);
    }

    static EngineLifecycle consuming(Engine engine) {
        return new EngineLifecycle(CONSUMING_PHASE, engine::startConsuming, engine::stopConsuming, engine::isConsuming);
    }

    @Override
    public void start() {
        start.run();
    }

    @Override
    public void stop() {
        stop.run();
    }

    @Override
    public boolean isRunning() {
        return running.getAsBoolean();
    }

    @Override
    public int getPhase() {
        return phase;
    }
}
