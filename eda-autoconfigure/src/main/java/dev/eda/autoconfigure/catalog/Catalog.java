package dev.eda.autoconfigure.catalog;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaEvent;
import dev.eda.codec.EventClass;
import dev.eda.listener.ListenerRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** The application's event classes: those in its packages, and those that its listeners take. */
public final class Catalog {

    private final ListenerRegistry listeners;
    private final JsonMapper mapper;
    private final SingletonSupplier<List<Class<?>>> scanned;

    public Catalog(ApplicationContext context, ListenerRegistry listeners, JsonMapper mapper) {
        this.listeners = listeners;
        this.mapper = mapper;
        this.scanned = SingletonSupplier.of(() -> scan(context));
    }

    /** One for each destination and type: the newest version. */
    public List<EventClass> classes() {
        Stream<Class<?>> heard = listeners.listeners().stream()
                .flatMap(listener -> listener.selectors().stream())
                .flatMap(selector -> selector.eventClasses().stream());
        return List.copyOf(Stream.concat(heard, scanned.obtain().stream())
                .flatMap(Catalog::describe)
                .collect(Collectors.toMap(
                        type -> type.type() + "\n" + type.destination(),
                        type -> type,
                        BinaryOperator.maxBy(Comparator.comparingInt(EventClass::version)),
                        TreeMap::new))
                .values());
    }

    /** A JSON Schema of the payload, as the application's Jackson settings write it. */
    public Map<String, Object> schemaOf(EventClass type) {
        return PayloadSchema.of(mapper, type.javaClass());
    }

    /** A class whose annotation is wrong is reported to whoever publishes it. */
    private static Stream<EventClass> describe(Class<?> type) {
        try {
            return Stream.ofNullable(EventClass.of(type));
        } catch (IllegalArgumentException e) {
            return Stream.empty();
        }
    }

    private static List<Class<?>> scan(ApplicationContext context) {
        ClassPathScanningCandidateComponentProvider scanner =
                new ClassPathScanningCandidateComponentProvider(false, context.getEnvironment()) {
                    @Override
                    protected boolean isCandidateComponent(AnnotatedBeanDefinition candidate) {
                        return true;
                    }
                };
        scanner.setResourceLoader(context);
        scanner.addIncludeFilter(new AnnotationTypeFilter(EdaEvent.class));
        return (AutoConfigurationPackages.has(context) ? AutoConfigurationPackages.get(context) : List.<String>of())
                .stream()
                        .flatMap(name -> scanner.findCandidateComponents(name).stream())
                        .<Class<?>>map(found -> ClassUtils.resolveClassName(
                                requireNonNull(found.getBeanClassName()), context.getClassLoader()))
                        .toList();
    }
}
