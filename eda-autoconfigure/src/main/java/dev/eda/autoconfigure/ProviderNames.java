package dev.eda.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;

import dev.eda.EdaConfigurationException;
import dev.eda.engine.EngineSettings;
import dev.eda.store.Storage;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The providers that this application could use, and reading a property that names one. */
final class ProviderNames {

    private static final Set<String> KNOWN_BROKERS = Set.of("kafka", "rabbitmq", "redis", "nats");

    private final List<String> brokers;
    private final boolean hasBrokers;
    private final Set<String> available = new TreeSet<>(Set.of(EngineSettings.MEMORY, EngineSettings.EXECUTOR));

    /** A test slice has no brokers, whatever the properties say. */
    ProviderNames(boolean hasDatabase, List<String> brokers, boolean hasBrokers) {
        this.brokers = brokers;
        this.hasBrokers = hasBrokers;
        available.addAll(brokers);
        if (hasDatabase) {
            available.add(Storage.PROVIDER);
        }
    }

    boolean hasBrokers() {
        return hasBrokers;
    }

    String byDefault() {
        return available.contains(Storage.PROVIDER) ? Storage.PROVIDER : EngineSettings.MEMORY;
    }

    /** Whoever adds a broker's module means to use it, and would otherwise not notice that events stay at home. */
    void refuseUnusedBrokers() {
        if (!brokers.isEmpty()) {
            throw new EdaConfigurationException(
                    "The adapter for " + brokers.get(0) + " is on the class path, and no provider is named.",
                    "Set eda.provider, or one destination's provider, to one of: " + String.join(", ", available)
                            + ".");
        }
    }

    /** Returns null for the default. */
    @Nullable
    String resolve(String key, @Nullable String given) {
        if (!StringUtils.hasText(given)) {
            return null;
        }
        String name = Settings.word(given);
        if (available.contains(name)) {
            return name;
        }
        if (KNOWN_BROKERS.contains(name) && !hasBrokers) {
            return null;
        }
        if (name.equals(Storage.PROVIDER)) {
            throw mistake(key, given, "That provider needs the dependency dev.eda:eda-jdbc, and a DataSource.");
        }
        throw mistake(
                key,
                given,
                (KNOWN_BROKERS.contains(name) ? "Its module, dev.eda:eda-" + name + ", isn't on the class path. " : "")
                        + "Use one of: " + String.join(", ", available) + ".");
    }
}
