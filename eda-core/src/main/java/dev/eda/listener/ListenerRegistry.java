package dev.eda.listener;

import dev.eda.EdaConfigurationException;
import dev.eda.EventHandler;
import dev.eda.Subscription;
import dev.eda.spi.EventPattern;
import dev.eda.spi.FlowControl;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.store.Roster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** The application's listeners. They may come and go while events flow. Thread-safe. */
public final class ListenerRegistry {

    private final Function<String, FlowControl> configured;
    private final Map<String, Subscriber> subscribers = new LinkedHashMap<>();

    /** From each id and alias to the id of the listener that has it. */
    private final Map<String, String> owners = new HashMap<>();

    private final Map<String, String> renamedTypes = new HashMap<>();
    private final Set<String> hostedIds = new HashSet<>();
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private final AtomicInteger version = new AtomicInteger();
    private volatile String group = "";

    public ListenerRegistry() {
        this(id -> FlowControl.DEFAULTS);
    }

    /** The function gives the limits that are configured for a listener's id. */
    public ListenerRegistry(Function<String, FlowControl> configured) {
        this.configured = configured;
    }

    /**
     * Adds a subscriber.
     *
     * @throws EdaConfigurationException if an id or alias is taken
     */
    public void register(Subscriber subscriber) {
        add(subscriber);
        watchers.forEach(Runnable::run);
    }

    /** Notes listeners that a {@link ListenerHost} feeds, whose progress belongs to the application's group all the same. */
    synchronized void registerHosted(Subscriber subscriber) {
        subscriber.listeners().forEach(FlowControls::checkHosted);
        subscriber.listeners().forEach(listener -> hostedIds.add(listener.id()));
    }

    /** The subscriber, with the limits that are configured for its listeners. */
    Subscriber configure(Subscriber subscriber) {
        return FlowControls.apply(subscriber, configured);
    }

    /** Says which the application's group is. The registry is created before that is known. */
    public void belongTo(String name) {
        group = name;
    }

    public String group() {
        return group;
    }

    public synchronized Set<String> hostedIds() {
        return Set.copyOf(hostedIds);
    }

    /** Adds a listener that is its own subscriber, under an id made from the pattern. */
    public Subscription subscribe(EventPattern pattern, EventHandler handler) {
        String id = addNumbered(pattern, handler);
        watchers.forEach(Runnable::run);
        AtomicBoolean closed = new AtomicBoolean();
        return new Subscription() {
            @Override
            public String listenerId() {
                return id;
            }

            @Override
            public void close() {
                // The id may have been given out again.
                if (!closed.getAndSet(true)) {
                    remove(id);
                }
            }
        };
    }

    /** Ids come out the same after a restart, so that what was parked under them is picked up again. */
    private synchronized String addNumbered(EventPattern pattern, EventHandler handler) {
        String prefix = "subscription:" + StringUtils.truncate(pattern.toString(), 200);
        String id = prefix;
        for (int n = 2; owners.containsKey(id); n++) {
            id = prefix + "#" + n;
        }
        Listener listener = new Listener(
                id,
                Set.of(),
                List.of(Selector.of(pattern)),
                Map.of(),
                Listener.Options.DEFAULTS,
                (events, context) -> handler.handle(events.get(0)));
        add(new Subscriber(id, List.of(listener), false));
        return id;
    }

    private synchronized void add(Subscriber given) {
        Subscriber subscriber = configure(given);
        Map<String, String> claimed = new HashMap<>();
        Map<String, String> renamed = new HashMap<>();
        for (Listener listener : subscriber.listeners()) {
            for (String name : Routes.namesOf(listener)) {
                String other = owners.getOrDefault(name, claimed.get(name));
                if (other != null && (owners.containsKey(name) || !other.equals(listener.id()))) {
                    throw new EdaConfigurationException(
                            "The listener id '" + name + "' of " + listener.handler() + " is already taken by "
                                    + (other.equals(name) ? describe(other) : "an alias of '" + other + "'") + ".",
                            "Give each listener an id, and aliases, of its own.");
                }
                claimed.put(name, listener.id());
            }
            listener.renamedTypes().forEach((former, present) -> {
                String other = renamedTypes.getOrDefault(former, renamed.put(former, present));
                if (other != null && !other.equals(present)) {
                    throw new EdaConfigurationException(
                            "The listener " + listener.handler() + " takes '" + former + "' for an alias of '" + present
                                    + "', and another takes it for an alias of '" + other + "'.",
                            "Keep the alias in only one @EdaEvent.");
                }
            });
        }
        renamedTypes.putAll(renamed);
        owners.putAll(claimed);
        subscribers.put(subscriber.id(), subscriber);
        version.incrementAndGet();
    }

    private String describe(String id) {
        return named(id).map(listener -> listener.handler().toString()).orElse("another listener of the same bean");
    }

    private synchronized void remove(String id) {
        subscribers.remove(id);
        owners.remove(id);
        version.incrementAndGet();
    }

    /** Has the action run after each addition, on the adding thread. */
    public void onAddition(Runnable action) {
        watchers.add(action);
    }

    public synchronized List<Listener> listeners() {
        return subscribers.values().stream()
                .flatMap(subscriber -> subscriber.listeners().stream())
                .toList();
    }

    /** The listener that has this id or alias. */
    public Optional<Listener> named(String name) {
        return listeners().stream().filter(listener -> listener.isNamed(name)).findFirst();
    }

    /** The id of the listener that has this alias, and otherwise the name itself. */
    public synchronized String currentId(String name) {
        return owners.getOrDefault(name, name);
    }

    /** The id and its aliases. What a listener stored before it was renamed stays under its former id. */
    public List<String> withAliases(String id) {
        return named(id)
                .filter(listener -> listener.id().equals(id))
                .map(listener -> List.copyOf(Routes.namesOf(listener)))
                .orElse(List.of(id));
    }

    /** Routes to the chosen listeners, which follow the registry's changes. */
    public Supplier<Routes> routes(Predicate<Listener> chosen) {
        return new Supplier<>() {
            private volatile Snapshot latest = snapshot(chosen);

            @Override
            public Routes get() {
                Snapshot known = latest;
                if (known.version() != version.get()) {
                    known = snapshot(chosen);
                    latest = known;
                }
                return known.routes();
            }
        };
    }

    private record Snapshot(int version, Routes routes) {}

    private synchronized Snapshot snapshot(Predicate<Listener> chosen) {
        List<Recipient> recipients = new ArrayList<>();
        subscribers.forEach((id, subscriber) -> subscriber.listeners().stream()
                .filter(chosen)
                .forEach(listener -> recipients.add(
                        new Recipient(subscriber.idFor(listener), listener, listener.selectors(), true))));
        return new Snapshot(version.get(), new Routes(recipients, Map.copyOf(renamedTypes)));
    }

    /** What other instances need to know of the chosen listeners. */
    public synchronized List<Roster.Entry> rosterEntries(Predicate<Listener> chosen) {
        return subscribers.values().stream()
                .filter(Subscriber::lasting)
                .flatMap(subscriber ->
                        subscriber.listeners().stream().filter(chosen).map(listener -> entry(subscriber, listener)))
                .toList();
    }

    private Roster.Entry entry(Subscriber subscriber, Listener listener) {
        List<Roster.Interest> interests = listener.selectors().stream()
                .map(selector -> new Roster.Interest(patternsWithFormerTypes(selector), selector.destinations()))
                .toList();
        return new Roster.Entry(
                listener.id(),
                listener.aliases(),
                subscriber.idFor(listener),
                listener.options().ordered(),
                interests);
    }

    private List<String> patternsWithFormerTypes(Selector selector) {
        Stream<EventPattern> former = renamedTypes.entrySet().stream()
                .filter(renamed ->
                        selector.patterns().stream().anyMatch(pattern -> pattern.matches(renamed.getValue())))
                .map(renamed -> EventPattern.literal(renamed.getKey()));
        return Stream.concat(selector.patterns().stream(), former)
                .map(EventPattern::toString)
                .toList();
    }
}
