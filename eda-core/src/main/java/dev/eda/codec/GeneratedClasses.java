package dev.eda.codec;

import java.util.List;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.json.JsonMapper;

/**
 * Maps the classes which a schema compiler generates to JSON, in payloads only. It answers for their coming back
 * as they were, since their fields hold caches and can't be compared.
 */
public abstract class GeneratedClasses extends JacksonModule {

    /** The bean that offers one. Were the module itself a bean, Spring Boot would add it to the application's own mapper. */
    public interface Source {
        GeneratedClasses module();
    }

    public abstract boolean covers(Class<?> type);

    /** Returns the application's mapper with these modules added. */
    public static JsonMapper addTo(JsonMapper mapper, List<Source> sources) {
        return sources.isEmpty()
                ? mapper
                : mapper.rebuild()
                        .addModules(sources.stream().map(Source::module).toList())
                        .build();
    }

    static boolean includes(JsonMapper mapper, Class<?> type) {
        return mapper.registeredModules().stream()
                .anyMatch(module -> module instanceof GeneratedClasses generated && generated.covers(type));
    }
}
