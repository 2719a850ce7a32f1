package dev.eda.cqrs.messaging;

import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.cqrs.store.CqrsStores;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.transport.Membership;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the listeners by which commands, queries, replies and sagas use the bus. */
public final class BusListeners {

    private BusListeners() {}

    public static Selector selector(String destination, String type, @Nullable Predicate<EventEnvelope> condition) {
        return new Selector(List.of(EventPattern.literal(type)), Set.of(destination), Set.of(), 0, condition);
    }

    /** With no destinations, it takes the classes' events from any. */
    public static Selector selector(Set<String> destinations, List<EventClass> classes) {
        List<EventPattern> types =
                classes.stream().map(each -> EventPattern.literal(each.type())).toList();
        return new Selector(
                types, destinations, classes.stream().map(EventClass::javaClass).collect(Collectors.toSet()), 0, null);
    }

    /** One that runs in a transaction of the stores, with the engine's order, retries and receipts. */
    public static Listener transactional(
            String id,
            List<Selector> selectors,
            Map<String, String> renamedTypes,
            CqrsStores stores,
            Consumer<EventEnvelope> handler) {
        Listener.Transaction transaction = new Listener.Transaction(stores.manager(), stores.definition());
        Listener.Options options = new Listener.Options(null, true, false, null, null, transaction);
        return new Listener(
                id, Set.of(), selectors, renamedTypes, options, (messages, context) -> handler.accept(messages.get(0)));
    }

    /** One that is tried once, in any order. A null group is the application's. */
    static Listener triedOnce(String id, Selector selector, @Nullable Membership group, Listener.Handler handler) {
        Listener.Options options = new Listener.Options(group, false, false, 0, null, null);
        return new Listener(id, Set.of(), List.of(selector), Map.of(), options, handler);
    }
}
