package dev.eda.consume;

import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Dispatcher;
import dev.eda.deliver.InLaneTask;
import dev.eda.listener.Recipient;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A fetched event for one listener. It holds a slot of its partition's window until it is handled or stored. */
abstract class FetchedTask extends InLaneTask {

    final FetchedEvent fetched;
    final Window.Slot slot;
    private boolean runsInWindow;

    FetchedTask(Dispatcher dispatcher, FetchedEvent fetched, Recipient recipient, Window.Slot slot) {
        super(
                dispatcher,
                fetched.lane,
                recipient,
                fetched.tenant,
                fetched.bytes(),
                fetched.received.replayFor() != null);
        this.fetched = fetched;
        this.slot = slot;
    }

    @Override
    public DecodedEvent event() {
        return fetched.decoded();
    }

    @Override
    protected Instant waitingSince() {
        return fetched.received.arrivedAt();
    }

    /** If the partition has gone, the task ends, and the next owner gets the event. */
    final synchronized boolean enterWindow() {
        runsInWindow = fetched.window.begin(slot);
        if (!runsInWindow) {
            finish();
        }
        return runsInWindow;
    }

    /** From now on, the partition can be handed over without waiting for this task. */
    final synchronized void leaveWindow() {
        if (runsInWindow) {
            runsInWindow = false;
            fetched.window.end();
        }
    }

    @Override
    public void handled() {
        fetched.window.finish(slot);
        finish();
    }

    @Override
    protected void end(@Nullable Throwable engineFailure) {
        if (engineFailure != null) {
            fetched.window.fail(engineFailure);
        }
        if (fetched.window.isAbandoned()) {
            finish();
        }
        leaveWindow();
    }
}
