package dev.eda.autoconfigure;

import dev.eda.engine.Engine;
import java.util.function.BooleanSupplier;
import org.springframework.context.SmartLifecycle;

/** Starts and stops one half of the engine in its phase. Both halves can be restarted, as a paused context needs. */
record EngineLifecycle(int phase, Runnable onStart, Runnable onStop, BooleanSupplier running)
        implements SmartLifecycle {

    /** With Kafka's containers: listeners stop before the web server drains. */
    static final int CONSUMING_PHASE = Integer.MAX_VALUE - 100;

    /** Below the web server, so that its last requests can publish, and above the executors that may run listeners. */
    static final int PUBLISHING_PHASE = Integer.MAX_VALUE - 4096;

    static EngineLifecycle publishing(Engine engine) {
        return new EngineLifecycle(
                PUBLISHING_PHASE, engine::startPublishing, engine::stopPublishing, engine::isPublishing);
    }

    static EngineLifecycle consuming(Engine engine) {
        return new EngineLifecycle(CONSUMING_PHASE, engine::startConsuming, engine::stopConsuming, engine::isConsuming);
    }

    @Override
    public void start() {
        onStart.run();
    }

    @Override
    public void stop() {
        onStop.run();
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
