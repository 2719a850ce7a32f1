package dev.eda.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.autoconfigure.EdaProperties.DestinationProperties;
import dev.eda.store.Storage;
import dev.eda.transport.BodyFormat;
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
    private final FormatNames formats;
    private final String defaultProvider;

    DestinationsReader(ProviderNames providers, FormatNames formats, String defaultProvider) {
        this.formats = formats;
        this.providers = providers;
        this.defaultProvider = defaultProvider;
    }

    Map<String, Destination> read(Environment environment) {
        Map<String, Destination> destinations = new LinkedHashMap<>();
        Keys.sections(Keys.DESTINATIONS, DestinationProperties.class, environment)
                .forEach((name, given) -> destinations.put(name, read(name, given)));
        return destinations;
    }

    private Destination read(String name, DestinationProperties given) {
        String prefix = "eda.destinations." + name;
        Integer partitions = given.partitions();
        if (partitions != null && (partitions < 1 || partitions > MAX_PARTITIONS)) {
            throw mistake(prefix + ".partitions", partitions, "Use a number from 1 to " + MAX_PARTITIONS + ".");
        }
        String provider = providers.resolve(prefix + ".provider", given.provider());
        BodyFormat format = formats.create(name, given);
        Destination.Foreign foreign = foreign(prefix, given, format != null);
        // In memory an address or a format does no harm, which lets tests run on the application's own properties.
        if (providers.hasBrokers()
                && requireNonNullElse(provider, defaultProvider).equals(Storage.PROVIDER)) {
            if (foreign != null) {
                throw mistake(
                        prefix + ".address",
                        foreign.address(),
                        "Only a destination on a broker has an address. Set its provider to one.");
            }
            if (format != null) {
                throw mistake(
                        prefix + ".format",
                        String.valueOf(given.format()),
                        "Only a destination on a broker has a format. Set its provider to one.");
            }
        }
        return new Destination(
                provider,
                partitions,
                retention(prefix + ".retention", given.retention()),
                foreign,
                format,
                text(given.sink()));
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

    private static Destination.@Nullable Foreign foreign(String prefix, DestinationProperties given, boolean binary) {
        String address = text(given.address());
        Destination.Raw raw = raw(prefix, given, binary);
        if (address == null) {
            if (raw != null || given.start() != null) {
                throw new EdaConfigurationException(
                        "The properties " + prefix
                                + (binary ? ".start and those for the type, id and key" : ".format and .start")
                                + " are only for a foreign destination.",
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

    private static Destination.@Nullable Raw raw(String prefix, DestinationProperties given, boolean binary) {
        Destination.Source none = new Destination.Source(null, null, null);
        Destination.Raw raw = new Destination.Raw(
                new Destination.Source(text(given.typeHeader()), text(given.typeField()), text(given.type())),
                new Destination.Source(text(given.idHeader()), text(given.idField()), null),
                new Destination.Source(text(given.keyHeader()), text(given.keyField()), null),
                text(given.payloadField()));
        boolean isUnset = raw.equals(new Destination.Raw(none, none, none, null));
        if (text(given.format()) == null) {
            if (!isUnset) {
                throw new EdaConfigurationException(
                        "The type, id, key and payload properties under " + prefix + " are only for plain JSON.",
                        "Set " + prefix + ".format=raw, or remove them.");
            }
            return null;
        }
        if (binary && raw.payloadField() != null) {
            throw mistake(
                    prefix + ".payload-field",
                    raw.payloadField(),
                    "Remove it: in a binary format the whole body is the payload.");
        }
        return binary && isUnset ? null : raw;
    }

    private static @Nullable String text(@Nullable String given) {
        return StringUtils.hasText(given) ? given.strip() : null;
    }
}
