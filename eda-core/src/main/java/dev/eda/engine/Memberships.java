package dev.eda.engine;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.transport.Membership;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which group each of the application's listeners is in. */
record Memberships(Membership usual, ListenerRegistry listeners) {

    Memberships(EngineSettings settings, ListenerRegistry listeners) {
        this(
                new Membership(
                        settings.groupOrApplication(),
                        settings.succession().start() == EdaListener.Start.LATEST
                                ? EdaListener.Start.LATEST
                                : EdaListener.Start.EARLIEST,
                        false),
                listeners);
    }

    Membership of(Listener listener) {
        return requireNonNullElse(listener.options().membership(), usual);
    }

    Predicate<Listener> isIn(Membership membership) {
        return listener -> of(listener).equals(membership);
    }

    /** Those that have listeners here. */
    Set<Membership> all() {
        Map<String, Listener> firstOfGroup = new HashMap<>();
        Set<Membership> all = new LinkedHashSet<>();
        for (Listener listener : listeners.listeners()) {
            Membership membership = of(listener);
            all.add(membership);
            Listener first = membership.broadcast() ? null : firstOfGroup.putIfAbsent(membership.group(), listener);
            if (first != null && !of(first).equals(membership)) {
                throw new EdaConfigurationException(
                        "The listeners " + first.handler() + " and " + listener.handler() + " are both in group '"
                                + membership.group() + "', but start at different points.",
                        "Give them the same start, or different groups.");
            }
        }
        return all;
    }

    /** The groups that store something. The usual one counts even with no listeners, so that any instance can mend it. */
    Set<String> durableGroups() {
        return Stream.concat(Stream.of(usual), all().stream())
                .filter(membership -> !membership.broadcast())
                .map(Membership::group)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** The group that keeps this listener's dead letters. */
    String groupOf(String listenerId) {
        return listeners.listeners().stream()
                .filter(listener -> listener.isNamed(listenerId))
                .map(this::of)
                .filter(membership -> !membership.broadcast())
                .findFirst()
                .orElse(usual)
                .group();
    }
}
