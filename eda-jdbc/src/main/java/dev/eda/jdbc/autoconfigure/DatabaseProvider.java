package dev.eda.jdbc.autoconfigure;

import dev.eda.jdbc.log.EventLog;
import dev.eda.spi.Problem;
import dev.eda.spi.Provider;
import dev.eda.spi.Sending;
import java.util.List;

/** The {@code database} provider: an outbox that empties into the log. */
record DatabaseProvider(Sending sending, EventLog transport) implements Provider {

    @Override
    public List<Problem> problems() {
        return sending.problems();
    }

    @Override
    public boolean hasPastOf(String group) {
        return transport.hasEvents();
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
