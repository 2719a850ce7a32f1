package dev.eda.engine;

import dev.eda.EdaConfigurationException;
import dev.eda.broker.BrokerProvider;
import dev.eda.store.Storage;
import dev.eda.transport.Transport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Refuses a start that would leave events behind on a provider that their destination no longer uses. */
final class ProviderChanges {

    private static final Log log = LogFactory.getLog(ProviderChanges.class);

    private final EngineSettings settings;
    private final @Nullable Storage storage;
    private final List<Transport.Factory> factories;
    private final Function<String, Optional<BrokerProvider>> brokers;

    ProviderChanges(
            EngineSettings settings,
            @Nullable Storage storage,
            List<Transport.Factory> factories,
            Function<String, Optional<BrokerProvider>> brokers) {
        this.settings = settings;
        this.storage = storage;
        this.factories = factories;
        this.brokers = brokers;
    }

    void check(Set<String> groups) {
        Map<String, String> now = settings.routes();
        Map<String, String> before = storage == null ? Map.of() : storage.routes();
        if (before.equals(now)) {
            return;
        }
        for (String old : before.isEmpty() ? possiblyUsedBefore() : new TreeSet<>(before.values())) {
            Predicate<String> moved = destination -> !settings.providerOf(destination)
                            .equals(old)
                    && (before.isEmpty()
                            || EngineSettings.providerIn(before, destination).equals(old));
            boolean anyMoved = Stream.concat(now.keySet().stream(), before.keySet().stream())
                    .anyMatch(moved);
            if (anyMoved
                    && !EngineSettings.isInProcess(old)
                    && !settings.brokers().leaveBacklogOn().contains(old)) {
                refuseBacklog(old, backlog(old, groups, moved, !before.isEmpty()), moved);
            }
        }
        if (storage != null) {
            storage.saveRoutes(now);
        }
    }

    /** With no record of the last start, every broker that the application knows of is asked. */
    private List<String> possiblyUsedBefore() {
        return factories.stream()
                .filter(factory ->
                        factory.isConfigured() || settings.providersInUse().contains(factory.name()))
                .map(Transport.Factory::name)
                .toList();
    }

    private Map<String, Long> backlog(String old, Set<String> groups, Predicate<String> moved, boolean surelyUsed) {
        Map<String, Long> counts = new TreeMap<>(storage == null ? Map.of() : storage.backlog(old, groups));
        if (old.equals(Storage.PROVIDER)) {
            return counts;
        }
        Optional<BrokerProvider> broker = Optional.empty();
        try {
            broker = brokers.apply(old);
            broker.orElseThrow(() -> new IllegalStateException("dev.eda:eda-" + old + " isn't on the class path"))
                    .backlog(groups, moved)
                    .forEach((destination, count) -> counts.merge(destination, count, Long::sum));
        } catch (RuntimeException e) {
            String problem = "EDA can't tell whether events are left on " + old + ": "
                    + NestedExceptionUtils.getMostSpecificCause(e).getMessage();
            if (surelyUsed) {
                throw new EdaConfigurationException(
                        "A destination used " + old + " at the last start, and doesn't now. " + problem + ".",
                        "Start once with its module and its connection settings still in place. " + toLeave(old));
            }
            log.warn(problem);
        } finally {
            broker.ifPresent(BrokerProvider::close);
        }
        return counts;
    }

    private void refuseBacklog(String old, Map<String, Long> counts, Predicate<String> moved) {
        counts.entrySet().removeIf(count -> count.getValue() == 0 || !moved.test(count.getKey()));
        if (!counts.isEmpty()) {
            throw new EdaConfigurationException(
                    counts.entrySet().stream()
                            .map(count -> "The destination '" + count.getKey() + "' now uses "
                                    + settings.providerOf(count.getKey()) + ", but " + count.getValue()
                                    + " of its events are still waiting on " + old + ".")
                            .collect(Collectors.joining("\n")),
                    "Set the provider back to " + old
                            + " and start. Stop publishing, let the listeners catch up, replay or discard the dead letters, wait for any delayed events, and cancel any timers. Then change the provider. "
                            + toLeave(old));
        }
    }

    private static String toLeave(String old) {
        return "To go on without whatever is there, set eda.leave-backlog-on=" + old + ".";
    }
}
