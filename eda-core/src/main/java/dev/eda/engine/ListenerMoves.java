package dev.eda.engine;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.spi.Listener;
import dev.eda.spi.Provider;
import dev.eda.spi.ReservedDestinations;
import dev.eda.store.Deployments.Placement;
import dev.eda.store.Storage;
import dev.eda.transport.Membership;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Moves listeners to other groups, so that each goes on where it was. Two groups are seldom at the same place. Unless
 * the new one can simply begin where the old one is, both are read to their end, and what their listeners have yet to
 * handle is parked for them. Any step can be repeated after a crash.
 */
record ListenerMoves(Memberships memberships, Storage storage, Collection<Provider> providers, Workers workers) {

    private static final Log log = LogFactory.getLog(ListenerMoves.class);

    /** A little longer than an instance that has been killed still counts as running. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(12);

    record Move(Listener listener, Placement from) {}

    private record Route(String from, Membership to) {}

    void make(List<Move> moves, Runnable keepTurn) {
        Map<Route, List<Move>> byRoute = moves.stream()
                .collect(Collectors.groupingBy(
                        move -> new Route(move.from().group(), memberships.of(move.listener())),
                        LinkedHashMap::new,
                        Collectors.toList()));
        moves.forEach(this::refuseIfBoundToItsApplication);
        byRoute.forEach((route, some) -> awaitStopped(route, some.get(0), keepTurn));

        Map<String, String> groupNow = new HashMap<>();
        memberships.listeners().listeners().stream()
                .filter(listener -> !memberships.of(listener).broadcast())
                .forEach(listener ->
                        groupNow.put(listener.id(), memberships.of(listener).group()));
        moves.forEach(move -> groupNow.put(move.listener().id(), move.from().group()));
        providers.forEach(Provider::start);
        try {
            byRoute.forEach((route, some) -> move(route, some, groupNow, keepTurn));
        } finally {
            // This also has the transports forget the groups that they have read for.
            providers.forEach(Provider::stop);
        }
        byRoute.keySet().stream().map(Route::from).distinct().forEach(this::retireIfEmpty);
    }

    private void move(Route route, List<Move> moves, Map<String, String> groupNow, Runnable keepTurn) {
        String to = route.to().group();
        Set<String> moving = moves.stream().map(move -> move.listener().id()).collect(Collectors.toSet());
        Predicate<Listener> inSource = listener -> route.from().equals(groupNow.get(listener.id()));
        Predicate<Listener> inTarget = listener -> to.equals(groupNow.get(listener.id()));
        Predicate<Listener> inTargetAfterwards = listener -> inTarget.test(listener) || moving.contains(listener.id());
        boolean targetIsEmpty = !groupNow.containsValue(to);
        Membership target = targetIsEmpty ? new Membership(to, EdaListener.Start.LATEST, false) : route.to();
        log.info("Moving " + moving + " from the group " + route.from() + " to " + to);

        List<Provider> uncopied = providers.stream()
                .filter(provider -> !(targetIsEmpty && provider.groups().copy(route.from(), to)))
                .toList();
        // The new group comes first, so that no event falls between the two.
        for (Provider provider : uncopied) {
            backlog(provider, target, inTargetAfterwards, keepTurn)
                    .parkFor(memberships.listeners().routes(inTarget).get());
            backlog(provider, Membership.of(route.from()), inSource, keepTurn)
                    .parkFor(memberships.listeners().routes(inSource).get());
        }
        for (Move move : moves) {
            Set<String> names = new HashSet<>(move.listener().aliases());
            names.add(move.listener().id());
            storage.deployments()
                    .moveListeners(names, move.from(), memberships.usual().group(), to);
            groupNow.put(move.listener().id(), to);
        }
        // Both groups have got what arrived meanwhile. Parking recognizes those events, and keeps each once.
        uncopied.forEach(provider -> backlog(provider, target, inTarget, keepTurn)
                .parkFor(memberships.listeners().routes(inTarget).get()));
    }

    private Backlog backlog(Provider provider, Membership group, Predicate<Listener> readers, Runnable keepTurn) {
        return new Backlog(
                provider,
                group,
                memberships.listeners().routes(readers).get().wanted(),
                storage.parking(group.group()),
                workers,
                keepTurn);
    }

    /** Sagas and durable Spring listeners keep more than a position under their application's group. */
    private void refuseIfBoundToItsApplication(Move move) {
        boolean isBound = move.listener().selectors().stream()
                .flatMap(selector -> selector.destinations().stream())
                .anyMatch(ReservedDestinations::isBoundToGroup);
        if (isBound) {
            throw new EdaConfigurationException(
                    "The listener '" + move.listener().id() + "' keeps its state in the group '"
                            + move.from().group() + "', and can't take it to '"
                            + memberships.of(move.listener()).group() + "'.",
                    "Start as a group that has never run, with '" + move.from().group()
                            + "' first in eda.former-groups.");
        }
    }

    /** An instance that still had the listener in its old group would handle the same events as the new one. */
    private void awaitStopped(Route route, Move example, Runnable keepTurn) {
        Stopwatch waited = workers.stopwatch();
        while (storage.maintenance().isRunning(route.from())
                || storage.maintenance().isRunning(route.to().group())) {
            if (waited.hasReached(STOP_TIMEOUT)) {
                throw new EdaConfigurationException(
                        "The listener '" + example.listener().id() + "' moves from the group '" + route.from()
                                + "' to '" + route.to().group()
                                + "', and another instance is still running one of them.",
                        "For this one deploy, stop the old instances before you start the new ones.");
            }
            keepTurn.run();
            workers.pause(Duration.ofMillis(200));
        }
    }

    /** Or its events would be kept for ever. */
    private void retireIfEmpty(String group) {
        if (memberships.all().stream()
                        .noneMatch(membership -> membership.group().equals(group))
                && storage.deployments().placements().stream()
                        .noneMatch(placement -> placement.group().equals(group))) {
            providers.forEach(provider -> provider.groups().retire(group));
        }
    }
}
