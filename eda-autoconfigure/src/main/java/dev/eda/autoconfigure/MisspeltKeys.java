package dev.eda.autoconfigure;

import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.spi.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Warns of {@code eda.*} keys that nothing reads. It doesn't stop the start, because one configuration often serves
 * several applications and versions.
 */
final class MisspeltKeys {

    private static final Log log = LogFactory.getLog(MisspeltKeys.class);
    private static final ConfigurationPropertyName EDA = ConfigurationPropertyName.of("eda");

    private static final String NAME = "<name>";

    /** Each has the properties under {@code eda.<name>}, and the artifact {@code eda-<name>}. */
    private static final List<String> MODULES =
            List.of("jdbc", "webhooks", "state", "cqrs", "schema-registry", "redis", "nats");

    private MisspeltKeys() {}

    static void reportProperties(ListableBeanFactory beans, Environment environment) {
        List<String> known = new ArrayList<>();
        for (String name : beans.getBeanNamesForAnnotation(ConfigurationProperties.class)) {
            Class<?> type = beans.getType(name, false);
            ConfigurationProperties annotation = beans.findAnnotationOnBean(name, ConfigurationProperties.class, false);
            if (type != null && annotation != null && (annotation.prefix() + ".").startsWith("eda.")) {
                known.addAll(keysOf(annotation.prefix(), type));
            }
        }
        Keys.under(EDA, environment).distinct().forEach(key -> {
            List<String> candidates = candidates(key, known);
            String written = Keys.asWritten(key, 0);
            // A list's elements have longer names than the list.
            String relaxed = Spelling.relaxed(written.replaceAll("\\.\\d+$", ""));
            if (candidates.stream().noneMatch(candidate -> isOrHolds(candidate, written, relaxed))) {
                String nearest = Spelling.nearest(written, candidates);
                // Other programs' variables may start with EDA_ too, so a variable is reported only if it is a near
                // miss.
                if (!isOnlyAVariable(key, environment) || Spelling.distance(written, nearest) <= 2) {
                    log.warn(
                            "The property " + written + " is unknown, and ignored. " + advice(written, nearest, known));
                }
            }
        });
    }

    private static String advice(String written, String nearest, List<String> known) {
        return MODULES.stream()
                .filter(module -> written.startsWith("eda." + module + "."))
                .filter(module -> known.stream().noneMatch(key -> key.startsWith("eda." + module + ".")))
                .findFirst()
                .map(module -> "It needs dev.eda:eda-" + module + ", which is missing or not in use.")
                .orElse("Did you mean " + nearest + "?");
    }

    static void reportListenerIds(ListenerRegistry registry, Environment environment) {
        List<String> ids = registry.listeners().stream().map(Listener::id).toList();
        for (String id : Keys.sections(Keys.LISTENERS, EdaProperties.ListenerProperties.class, environment)
                .keySet()) {
            if (!ids.isEmpty() && Spelling.distance(id, Spelling.nearest(id, ids)) > 0) {
                log.warn("The properties under eda.listeners." + id + " match no listener. Did you mean eda.listeners."
                        + Spelling.nearest(id, ids) + "?");
            }
        }
    }

    private static boolean isOrHolds(String candidate, String written, String relaxed) {
        return candidate.endsWith(".*")
                ? relaxed.startsWith(Spelling.relaxed(candidate))
                : relaxed.equals(Spelling.relaxed(candidate))
                        && (ConfigurationPropertyName.adapt(written, '.').getNumberOfElements()
                                >= ConfigurationPropertyName.adapt(candidate, '.')
                                        .getNumberOfElements());
    }

    private static List<String> candidates(ConfigurationPropertyName key, List<String> known) {
        boolean named = key.getNumberOfElements() > 3;
        String section = named ? Keys.asWritten(key.getParent(), 2) : NAME;
        return Stream.of(
                        known.stream()
                                .map(candidate -> withNameFrom(key, candidate))
                                .toList(),
                        keysOf("eda.listeners." + section, EdaProperties.ListenerProperties.class),
                        keysOf("eda.destinations." + section, EdaProperties.DestinationProperties.class))
                .flatMap(List::stream)
                .toList();
    }

    /** Fills a map's key in, from the same place in the given key. */
    private static String withNameFrom(ConfigurationPropertyName key, String candidate) {
        int at = List.of(candidate.split("\\.", -1)).indexOf(NAME);
        return at < 0 || at >= key.getNumberOfElements()
                ? candidate
                : candidate.replace(NAME, key.getElement(at, ConfigurationPropertyName.Form.ORIGINAL));
    }

    private static List<String> keysOf(String prefix, Class<?> type) {
        if (!type.isRecord()) {
            return List.of(prefix + ".*");
        }
        return Arrays.stream(type.getRecordComponents())
                .flatMap(component -> {
                    String key = prefix + "." + DataObjectPropertyName.toDashedForm(component.getName());
                    if (component.getType() == Map.class) {
                        Class<?> value = ResolvableType.forType(component.getGenericType())
                                .getGeneric(1)
                                .toClass();
                        return keysOf(value.isRecord() ? key + "." + NAME : key, value).stream();
                    }
                    return component.getType().isRecord() ? keysOf(key, component.getType()).stream() : Stream.of(key);
                })
                .toList();
    }

    private static boolean isOnlyAVariable(ConfigurationPropertyName key, Environment environment) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source.getConfigurationProperty(key) != null
                    && !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)) {
                return false;
            }
        }
        return true;
    }
}
