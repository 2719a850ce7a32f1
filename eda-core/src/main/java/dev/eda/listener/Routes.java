package dev.eda.listener;

import static java.util.Objects.requireNonNull;

import dev.eda.EventSerializationException;
import dev.eda.codec.EventClass;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.spi.Mailbox;
import dev.eda.spi.Selector;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.store.Roster;
import dev.eda.transport.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Matches events to a fixed set of listeners, and remembers the answers. Thread-safe. */
public final class Routes {

    /** Types can come from outside, as a webhook's do, so what is remembered needs a bound. */
    private static final int MAX_REMEMBERED = 10_000;

    /** An unreadable message matches no pattern, so this listener takes it and makes it a dead letter. */
    private static final Recipient OF_UNREADABLE = failing(Message.UNREADABLE, "The message can't be read");

    private record Address(String destination, String eventType) {}

    private final List<Recipient> all;
    private final Map<String, String> renamedTypes;
    private final Map<String, Recipient> byName = new HashMap<>();
    private final Set<String> localNames = new HashSet<>();
    private final Map<Address, Route> remembered = new ConcurrentHashMap<>();

    /** Local listeners come first in the list. */
    Routes(List<Recipient> all, Map<String, String> renamedTypes) {
        this.all = all;
        this.renamedTypes = renamedTypes;
        byName.put(Message.UNREADABLE, OF_UNREADABLE);
        localNames.add(Message.UNREADABLE);
        for (Recipient recipient : all) {
            for (String name : namesOf(recipient.listener())) {
                byName.putIfAbsent(name, recipient);
                if (recipient.local()) {
                    localNames.add(name);
                }
            }
        }
    }

    public Route route(String destination, String eventType) {
        Route route = remembered.get(new Address(destination, eventType));
        if (route == null) {
            if (remembered.size() >= MAX_REMEMBERED) {
                remembered.clear();
            }
            route = match(destination, eventType);
            remembered.put(new Address(destination, eventType), route);
        }
        return route;
    }

    /** The route of a dead letter that is replayed to one listener. If that is missing, it is a dead letter again. */
    public Route routeTo(String listenerId, String destination, String eventType) {
        Route route = route(destination, eventType);
        Recipient recipient = route.recipient(listenerId)
                .orElseGet(() -> failing(
                        listenerId, "The instance that got this replay has no listener '" + listenerId + "' for it"));
        return new Route(route.presentType(), List.of(recipient), false);
    }

    private static Recipient failing(String id, String reason) {
        List<Selector> any = List.of(Selector.of(EventPattern.of("*")));
        Listener listener = new Listener(
                id,
                Set.of(),
                any,
                Map.of(),
                new Listener.Options(null, false, false, 0, null, null),
                (events, context) -> {
                    throw new EventSerializationException(reason);
                });
        return new Recipient(id, listener, any, true);
    }

    public SubscribedDestinations wanted() {
        List<Selector> selectors = all.stream()
                .flatMap(recipient -> recipient.selectors().stream())
                .toList();
        return new SubscribedDestinations(
                selectors.stream().anyMatch(selector -> selector.destinations().isEmpty()),
                selectors.stream()
                        .flatMap(selector -> selector.destinations().isEmpty()
                                ? selector.eventClasses().stream()
                                        .map(type -> requireNonNull(EventClass.of(type))
                                                .destination())
                                : selector.destinations().stream())
                        .collect(Collectors.toUnmodifiableSet()));
    }

    private Route match(String destination, String eventType) {
        if (eventType.equals(Message.UNREADABLE)) {
            return new Route(eventType, List.of(OF_UNREADABLE), false);
        }
        String presentType = renamedTypes.getOrDefault(eventType, eventType);
        List<Recipient> recipients = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (Recipient candidate : all) {
            List<Selector> matching = candidate.selectors().stream()
                    .filter(selector ->
                            selector.matches(destination, presentType) || selector.matches(destination, eventType))
                    .toList();
            // Another instance's listener counts only where this one has no version of it that matches.
            if (!matching.isEmpty() && Collections.disjoint(taken, namesOf(candidate.listener()))) {
                taken.addAll(namesOf(candidate.listener()));
                recipients.add(
                        new Recipient(candidate.subscriberId(), candidate.listener(), matching, candidate.local()));
            }
        }
        if (recipients.isEmpty()) {
            absentOwner(destination).ifPresent(recipients::add);
        }
        recipients.sort(Comparator.comparing((Recipient recipient) -> !recipient.local())
                .thenComparingInt(Recipient::order));
        boolean delays = recipients.stream()
                .anyMatch(recipient -> recipient.listener().options().flow().delays());
        return new Route(presentType, List.copyOf(recipients), delays);
    }

    /** An event in one of this group's mailboxes is kept for its listener, even if nobody has that listener now. */
    private Optional<Recipient> absentOwner(String destination) {
        return Mailbox.of(destination)
                .filter(mailbox -> all.stream()
                        .flatMap(candidate -> candidate.selectors().stream())
                        .flatMap(selector -> selector.destinations().stream())
                        .anyMatch(mailbox::isBeside))
                .map(mailbox -> elsewhere(
                        new Roster.Entry(mailbox.listenerId(), Set.of(), mailbox.listenerId(), true, List.of()),
                        false));
    }

    public Stream<Listener> localListeners() {
        return all.stream().filter(Recipient::local).map(Recipient::listener);
    }

    public Set<String> localIds() {
        return localListeners().map(Listener::id).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** The ids and aliases of this instance's listeners. */
    public Set<String> localNames() {
        return Collections.unmodifiableSet(localNames);
    }

    /** The listener that has or had this id, here or on another instance. */
    public Optional<Recipient> named(String listenerId) {
        return Optional.ofNullable(byName.get(listenerId));
    }

    /** These routes, with the listeners of other instances added. */
    public Routes with(Collection<Roster.Member> others) {
        List<Recipient> more = new ArrayList<>(all);
        others.stream()
                .sorted(Comparator.comparing(member -> !member.running()))
                .forEach(member -> member.listeners().forEach(entry -> more.add(elsewhere(entry, member.running()))));
        return new Routes(more, renamedTypes);
    }

    private Recipient elsewhere(Roster.Entry entry, boolean running) {
        List<Selector> selectors =
                entry.interests().stream().map(Roster.Interest::selector).toList();
        Listener listener = new Listener(
                entry.id(),
                entry.aliases(),
                selectors,
                Map.of(),
                new Listener.Options(null, entry.ordered(), false, null, null, null),
                (events, context) -> {
                    throw new IllegalStateException(entry.id() + " runs on another instance");
                });
        // A listener that may never come back mustn't hold up the rest of its bean, so it gets a chain of its own.
        String subscriberId = namesOf(listener).stream()
                .flatMap(name -> named(name).stream())
                .map(Recipient::subscriberId)
                .findFirst()
                .orElse(running ? entry.subscriberId() : entry.id());
        return new Recipient(subscriberId, listener, selectors, false);
    }

    static List<String> namesOf(Listener listener) {
        return Stream.concat(Stream.of(listener.id()), listener.aliases().stream())
                .toList();
    }
}
