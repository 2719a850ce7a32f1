package dev.eda.benchmarks.inprocess;

import dev.eda.autoconfigure.EdaAutoConfiguration;
import java.util.List;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.scheduling.annotation.EnableAsync;

/** Starts Spring Boot applications with default settings. Spring's own events are timed without EDA. */
final class Applications {

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class WithEda {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration(exclude = EdaAutoConfiguration.class)
    static class WithoutEda {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration(exclude = EdaAutoConfiguration.class)
    @EnableAsync
    static class WithAsync {}

    private Applications() {}

    static ConfigurableApplicationContext start(
            Class<?> root, Object listener, List<Object> bystanders, String... properties) {
        ApplicationContextInitializer<GenericApplicationContext> beans = context -> {
            bystanders.forEach(bystander -> register(context, bystander.getClass(), bystander));
            register(context, listener.getClass(), listener);
        };
        return new SpringApplicationBuilder(root)
                .properties(
                        "spring.application.name=benchmark", "spring.main.banner-mode=off", "logging.level.root=warn")
                .properties(properties)
                .initializers(beans)
                .run();
    }

    private static <T> void register(GenericApplicationContext context, Class<T> type, Object bean) {
        context.registerBean(type.getSimpleName(), type, () -> type.cast(bean));
    }
}
