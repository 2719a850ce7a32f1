package dev.eda.autoconfigure;

import dev.eda.EdaEvent;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.core.type.ClassMetadata;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.core.type.filter.TypeFilter;
import org.springframework.util.ClassUtils;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.util.function.SingletonSupplier;

/** Scans the application's packages once, when the first question is asked. */
final class ScannedEventClasses implements EventClasses {

    private record Scan(List<EventClass> events, MultiValueMap<String, String> directSubclasses) {}

    private final ApplicationContext context;
    private final SingletonSupplier<Scan> scan = SingletonSupplier.of(this::scan);

    ScannedEventClasses(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public List<EventClass> all() {
        return scan.obtain().events();
    }

    @Override
    public List<Class<?>> subclassesOf(Class<?> type) {
        return scan.obtain().directSubclasses().getOrDefault(type.getName(), List.of()).stream()
                .distinct()
                .flatMap(this::load)
                .flatMap(subclass -> Stream.concat(Stream.of(subclass), subclassesOf(subclass).stream()))
                .toList();
    }

    /** A subclass that needs an absent optional dependency has no events here. */
    private Stream<Class<?>> load(String name) {
        try {
            return Stream.of(ClassUtils.forName(name, context.getClassLoader()));
        } catch (ClassNotFoundException | LinkageError e) {
            return Stream.empty();
        }
    }

    private Scan scan() {
        MultiValueMap<String, String> directSubclasses = new LinkedMultiValueMap<>();
        // This filter matches nothing, so that no class is loaded only to learn its superclass.
        TypeFilter noteSuperclass = (reader, unused) -> {
            ClassMetadata type = reader.getClassMetadata();
            if (type.getSuperClassName() != null) {
                directSubclasses.add(type.getSuperClassName(), type.getClassName());
            }
            return false;
        };
        List<EventClass> events =
                ApplicationClasses.matching(List.of(noteSuperclass, new AnnotationTypeFilter(EdaEvent.class)), context)
                        .stream()
                        .flatMap(ScannedEventClasses::describe)
                        .distinct()
                        .toList();
        return new Scan(events, directSubclasses);
    }

    /** A class whose annotation is wrong is reported to whoever publishes it. */
    private static Stream<EventClass> describe(Class<?> type) {
        try {
            return Stream.ofNullable(EventClass.of(type));
        } catch (IllegalArgumentException e) {
            return Stream.empty();
        }
    }
}
