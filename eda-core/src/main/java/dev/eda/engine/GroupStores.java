package dev.eda.engine;

import dev.eda.DeadLetterEntry;
import dev.eda.consume.GroupConsumer;
import dev.eda.listener.Routes;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.Roster;
import dev.eda.spi.Transport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the groups of one provider keep what waits: in the database, or else on the broker itself. */
interface GroupStores {

    /** A group's consumer, and the roster that its listeners have to join, if there is one. */
    record Group(
            Membership membership,
            GroupConsumer consumer,
            @Nullable Roster roster) {

        /** Whether it is the durable group of this name. */
        boolean is(String name) {
            return !membership.broadcast() && membership.group().equals(name);
        }
    }

    Group group(Transport transport, Membership membership, Supplier<Routes> routes);

    /** Refuses a listener whose transaction would break a promise. */
    void check(Listener listener);

    /** Adds a dead letter that holds up no key, since it didn't come in its key's order. */
    void store(Transport transport, String group, DeadLetterEntry entry, Message message);
}
