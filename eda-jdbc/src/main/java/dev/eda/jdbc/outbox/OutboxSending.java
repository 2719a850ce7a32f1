package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Database;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Outlet;
import dev.eda.spi.Problem;
import dev.eda.spi.Sending;
import dev.eda.spi.Uplink;
import dev.eda.spi.Workload;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An outbox with its outlet and its relay. */
public final class OutboxSending implements Sending {

    private final Outbox outbox;
    private final Forwarder forwarder;
    private final Relay relay;
    private final Outlet outlet;

    /** The uplink is the broker that the forwarder sends to, if it is one. */
    public OutboxSending(
            Database database, Outbox outbox, Forwarder forwarder, @Nullable Uplink uplink, EngineClock clock) {
        DelayedOutbox delayed = new DelayedOutbox(database, outbox);
        this.outbox = outbox;
        this.forwarder = forwarder;
        this.relay = new Relay(outbox, delayed, forwarder, clock);
        this.outlet = new OutboxOutlet(database, outbox, delayed, relay, uplink, clock);
    }

    @Override
    public Outlet outlet() {
        return outlet;
    }

    @Override
    public Workload workload() {
        return relay.workload();
    }

    @Override
    public BooleanSupplier sentSoFar(Set<String> destinations) {
        long last = outbox.newest(destinations, Long.MAX_VALUE);
        if (last == 0) {
            return () -> true;
        }
        relay.committed(false);
        return () -> outbox.newest(destinations, last) == 0;
    }

    @Override
    public void start() {
        relay.start();
    }

    @Override
    public void stop() {
        relay.stop();
    }

    @Override
    public void wakeUp() {
        relay.committed(true);
    }

    @Override
    public List<Problem> problems() {
        return Stream.concat(relay.problem().stream(), forwarder.problems().stream())
                .toList();
    }
}
