package dev.eda.autoconfigure;

import static java.util.Objects.requireNonNull;

import java.lang.annotation.Annotation;
import java.util.List;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.core.type.filter.TypeFilter;
import org.springframework.util.ClassUtils;

/** Finds classes in the packages of the application's {@code @SpringBootApplication}. */
public final class ApplicationClasses {

    private ApplicationClasses() {}

    /** Those that have any of the annotations. */
    public static List<Class<?>> annotatedWith(
            List<Class<? extends Annotation>> annotations, ApplicationContext context) {
        return matching(
                annotations.stream().<TypeFilter>map(AnnotationTypeFilter::new).toList(), context);
    }

    static List<Class<?>> matching(List<TypeFilter> filters, ApplicationContext context) {
        ClassPathScanningCandidateComponentProvider scanner =
                new ClassPathScanningCandidateComponentProvider(false, context.getEnvironment()) {
                    @Override
                    protected boolean isCandidateComponent(AnnotatedBeanDefinition candidate) {
                        return !candidate.getMetadata().isAnnotation();
                    }
                };
        scanner.setResourceLoader(context);
        filters.forEach(scanner::addIncludeFilter);
        return (AutoConfigurationPackages.has(context) ? AutoConfigurationPackages.get(context) : List.<String>of())
                .stream()
                        .flatMap(name -> scanner.findCandidateComponents(name).stream())
                        .<Class<?>>map(found -> ClassUtils.resolveClassName(
                                requireNonNull(found.getBeanClassName()), context.getClassLoader()))
                        .distinct()
                        .toList();
    }
}
