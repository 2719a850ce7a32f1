package dev.eda.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.autoconfigure.EdaProperties.DestinationProperties;
import dev.eda.store.Storage;
import dev.eda.transport.Destination;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Checks {@code eda.destinations.*}. Each error names the key and the remedy. */
final class DestinationsReader {

    private static final int MAX_PARTITIONS = 256;

    private final ProviderNames providers;
    private final String defaultProvider;

    DestinationsReader(ProviderNames providers, String defaultProvider) {
        this.providers = providers;
        this.defaultProvider = defaultProvider;
    }

    Map<String, Destination> read(Environment environment) {
        Map<String, Destination> destinations = new LinkedHashMap<>();
        Keys.sections(Keys.DESTINATIONS, DestinationProperties.class, environment)
                .forEach((name, given) -> destinations.put(name, read("eda.destinations." + name, given)));
        return destinations;
    }

    private Destination read(String prefix, DestinationProperties given) {
        Integer partitions = given.partitions();
        if (partitions != null && (partitions < 1 || partitions > MAX_PARTITIONS)) {
            throw mistake(prefix + ".partitions", partitions, "Use a number from 1 to " + MAX_PARTITIONS + ".");
        }
        String provider = providers.resolve(prefix + ".provider", given.provider());
        Destination.Foreign foreign = foreign(prefix, given);
        // In memory an address does no harm, which lets tests run on the application's own properties.
        if (foreign != null
                && providers.hasBrokers()
                && requireNonNullElse(provider, defaultProvider).equals(Storage.PROVIDER)) {
            throw mistake(
                    prefix + ".address",
                    foreign.address(),
                    "Only a destination on a broker has an address. Set its provider to one.");
        }
        return new Destination(provider, partitions, retention(prefix + ".retention", given.retention()), foreign);
    }

    private static @Nullable Duration retention(String key, @Nullable String text) {
        if (text == null) {
            return null;
        }
        return switch (Settings.word(text)) {
            case "forever" -> Destination.FOREVER;
            case "compact" -> Destination.COMPACT;
            default -> Settings.duration(key, text);
        };
    }

    private static Destination.@Nullable Foreign foreign(String prefix, DestinationProperties given) {
        String address = text(given.address());
        Destination.Raw raw = raw(prefix, given);
        if (address == null) {
            if (raw != null || given.start() != null) {
                throw new EdaConfigurationException(
                        "The properties " + prefix + ".format and .start are only for a foreign destination.",
                        "Set " + prefix + ".address to its topic, queue or stream, or remove them.");
            }
            return null;
        }
        if (given.partitions() != null || given.retention() != null) {
            throw mistake(
                    prefix + ".address",
                    address,
                    "EDA never changes a foreign destination. Remove its partitions and retention.");
        }
        return new Destination.Foreign(address, requireNonNullElse(given.start(), EdaListener.Start.UNSET), raw);
    }

    private static Destination.@Nullable Raw raw(String prefix, DestinationProperties given) {
        Destination.Source none = new Destination.Source(null, null, null);
        Destination.Raw raw = new Destination.Raw(
                new Destination.Source(text(given.typeHeader()), text(given.typeField()), text(given.type())),
                new Destination.Source(text(given.idHeader()), text(given.idField()), null),
                new Destination.Source(text(given.keyHeader()), text(given.keyField()), null),
                text(given.payloadField()));
        String format = text(given.format());
        if (format == null) {
            if (!raw.equals(new Destination.Raw(none, none, none, null))) {
                throw new EdaConfigurationException(
                        "The type, id, key and payload properties under " + prefix + " are only for plain JSON.",
                        "Set " + prefix + ".format=raw, or remove them.");
            }
            return null;
        }
        if (!Settings.word(format).equals("raw")) {
            throw mistake(
                    prefix + ".format",
                    format,
                    "Use raw, or remove it: envelopes and CloudEvents are told apart by themselves.");
        }
        return raw;
    }

    private static @Nullable String text(@Nullable String given) {
        return StringUtils.hasText(given) ? given.strip() : null;
    }
}
