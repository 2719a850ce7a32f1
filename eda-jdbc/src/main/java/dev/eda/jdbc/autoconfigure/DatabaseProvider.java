package dev.eda.jdbc.autoconfigure;

import dev.eda.jdbc.log.EventLog;
import dev.eda.spi.Outlet;
import dev.eda.spi.Problem;
import dev.eda.spi.Provider;
import dev.eda.spi.Sending;
import dev.eda.spi.Workload;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The {@code database} provider: an outbox that empties into the log. */
record DatabaseProvider(Sending sending, EventLog transport) implements Provider {

    @Override
    public Outlet outlet() {
        return sending.outlet();
    }

    @Override
    public Workload workload() {
        return sending.workload();
    }

    @Override
    public BooleanSupplier sentSoFar(Set<String> destinations) {
        return sending.sentSoFar(destinations);
    }

    @Override
    public List<Problem> problems() {
        return sending.problems();
    }

    @Override
    public void start() {
        sending.start();
    }

    @Override
    public void stop() {
        sending.stop();
        transport.stop();
    }
}
