package dev.eda.store;

import dev.eda.transport.Assignments;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Transport;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The transport that is in the same database as the outbox. An event therefore moves from one to the other exactly
 * once. All destinations share one stream, so it follows no topics. It can be used again after {@link #close()}.
 */
public interface LogTransport extends Transport {

    Receiver open(Membership membership, Assignments assignments);

    @Override
    default Receiver open(ReceiverSpec spec, Assignments assignments) {
        return open(spec.membership(), assignments);
    }

    /** Runs the work in one transaction, which {@link #send} and the outbox join, while nobody else sends. */
    <T> T exclusively(Supplier<T> work);

    /** A faster way to move this outbox's rows, which never reads them, if the database has one. */
    Optional<Forwarder> forwarderInServer(OutboxStore outbox);

    Partition partitionOf(Message message);

    boolean hasEvents();
}
