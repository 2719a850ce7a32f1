package dev.eda.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaEvent;
import dev.eda.codec.EventClass;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

/** Finds classes in the packages of the application's {@code @SpringBootApplication}. */
public final class ApplicationClasses {

    private ApplicationClasses() {}

    /** Those that have any of the annotations. */
    public static List<Class<?>> annotatedWith(
            List<Class<? extends Annotation>> annotations, ApplicationContext context) {
        ClassPathScanningCandidateComponentProvider scanner =
                new ClassPathScanningCandidateComponentProvider(false, context.getEnvironment()) {
                    @Override
                    protected boolean isCandidateComponent(AnnotatedBeanDefinition candidate) {
                        return !candidate.getMetadata().isAnnotation();
                    }
                };
        scanner.setResourceLoader(context);
        annotations.forEach(annotation -> scanner.addIncludeFilter(new AnnotationTypeFilter(annotation)));
        return (AutoConfigurationPackages.has(context) ? AutoConfigurationPackages.get(context) : List.<String>of())
                .stream()
                        .flatMap(name -> scanner.findCandidateComponents(name).stream())
                        .<Class<?>>map(found -> ClassUtils.resolveClassName(
                                requireNonNull(found.getBeanClassName()), context.getClassLoader()))
                        .distinct()
                        .toList();
    }

    static List<EventClass> events(ApplicationContext context) {
        return annotatedWith(List.of(EdaEvent.class), context).stream()
                .flatMap(ApplicationClasses::describe)
                .distinct()
                .toList();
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
