package dev.eda.jpa;

import dev.eda.engine.ModuleContext;
import dev.eda.spi.Mailbox;
import java.util.Map;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** What {@link EnablePersistentDomainEvents} adds. */
@Configuration(proxyBeanMethods = false)
final class PersistentEventsConfiguration {

    @Bean
    static BeanFactoryPostProcessor edaMailboxesOnDatabase(ConfigurableEnvironment environment) {
        Map<String, Object> setting = Map.of("eda.destinations." + Mailbox.ROOT + ".provider", "database");
        return beans ->
                environment.getPropertySources().addFirst(new MapPropertySource("edaPersistentEvents", setting));
    }

    /** Spring asks for listener factories before any other bean exists, so this one looks its needs up later. */
    @Bean
    static DurableListenerFactory edaDurableListenerFactory(ConfigurableListableBeanFactory beans) {
        return new DurableListenerFactory(beans);
    }

    @Bean
    EventPublicationRegistry edaEventPublicationRegistry(ModuleContext engine) {
        return new ParkedPublications(engine);
    }
}
