package dev.eda.autoconfigure;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** The property names that are set under {@code eda}. */
final class Keys {

    static final ConfigurationPropertyName LISTENERS = ConfigurationPropertyName.of("eda.listeners");
    static final ConfigurationPropertyName DESTINATIONS = ConfigurationPropertyName.of("eda.destinations");

    private Keys() {}

    static Stream<ConfigurationPropertyName> under(ConfigurationPropertyName prefix, Environment environment) {
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .filter(IterableConfigurationPropertySource.class::isInstance)
                .flatMap(source -> ((IterableConfigurationPropertySource) source).stream())
                .filter(prefix::isAncestorOf);
    }

    /**
     * Binds {@code prefix.<name>.<setting>}. Listener ids and destinations have dots in them, and Boot's own map
     * binding would ignore those entries unless they were written in brackets.
     */
    static <T> Map<String, T> sections(ConfigurationPropertyName prefix, Class<T> type, Environment environment) {
        Map<String, T> sections = new LinkedHashMap<>();
        under(prefix, environment)
                .filter(key -> key.getNumberOfElements() > prefix.getNumberOfElements() + 1)
                .map(ConfigurationPropertyName::getParent)
                .forEach(section -> Binder.get(environment)
                        .bind(section, Bindable.of(type))
                        .ifBound(bound ->
                                sections.putIfAbsent(asWritten(section, prefix.getNumberOfElements()), bound)));
        return sections;
    }

    static String asWritten(ConfigurationPropertyName key, int from) {
        return IntStream.range(from, key.getNumberOfElements())
                .mapToObj(i -> key.getElement(i, ConfigurationPropertyName.Form.ORIGINAL))
                .collect(Collectors.joining("."));
    }
}
