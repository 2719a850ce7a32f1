package dev.eda.registry;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.Settings;
import dev.eda.transport.BodyFormat;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * One destination's settings, checked.
 *
 * @param writesLatest whether even a generated class is written with the subject's latest schema
 */
record FormatSettings<S>(String prefix, boolean framed, String subjectStrategy, List<S> schemas, boolean writesLatest) {

    static <S> FormatSettings<S> read(BodyFormat.Options options, SchemaLanguage<S> language, boolean hasRegistry) {
        String prefix = options.prefix();
        boolean framed = choice(
                        prefix + ".framing", options.framing(), hasRegistry ? "confluent" : "none", "confluent", "none")
                .equals("confluent");
        boolean writesLatest = options.schemas().stream().anyMatch(name -> name.equalsIgnoreCase("latest"));
        if ((framed && !hasRegistry) || (writesLatest && !framed)) {
            throw new EdaConfigurationException(
                    "The settings under " + prefix + " need a schema registry.",
                    "Set " + SchemaRegistryProperties.URL + ", and leave " + prefix + ".framing out.");
        }
        // EDA's own destinations usually carry several types, which one subject wouldn't allow.
        String strategy = choice(
                prefix + ".subject-strategy",
                options.subjectStrategy(),
                options.foreign() ? "topic" : "topic-record",
                "topic",
                "record",
                "topic-record");
        List<S> schemas = options.schemas().stream()
                .filter(name -> !name.isEmpty() && !name.equalsIgnoreCase("latest"))
                .map(name -> load(prefix + ".schema", name, language))
                .toList();
        return new FormatSettings<>(prefix, framed, strategy, schemas, writesLatest);
    }

    private static String choice(String key, @Nullable String given, String byDefault, String... choices) {
        String word = StringUtils.hasText(given)
                ? given.strip().toLowerCase(Locale.ROOT).replace('_', '-')
                : byDefault;
        if (!List.of(choices).contains(word)) {
            throw Settings.mistake(key, word, "Use one of: " + String.join(", ", choices) + ".");
        }
        return word;
    }

    private static <S> S load(String key, String name, SchemaLanguage<S> language) {
        try {
            return language.load(name);
        } catch (IOException | ClassNotFoundException | RuntimeException e) {
            throw Settings.mistake(
                    key,
                    name,
                    "Name a generated class, or for Avro a file such as classpath:order.avsc. Loading it has failed with "
                            + e + ".");
        }
    }

    String subject(String topic, String schemaName) {
        return switch (subjectStrategy) {
            case "topic" -> topic + "-value";
            case "record" -> schemaName;
            default -> topic + "-" + schemaName;
        };
    }
}
