package dev.eda.jpa;

import dev.eda.EdaEvent;
import dev.eda.EventPublisher;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.GenericApplicationListener;
import org.springframework.util.function.SingletonSupplier;

/** Puts the {@link EdaEvent}s among Spring's application events onto the bus. */
@AutoConfiguration(after = EdaAutoConfiguration.class)
public final class EdaJpaAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "edaApplicationEventBridge")
    static GenericApplicationListener edaApplicationEventBridge(ObjectProvider<EventPublisher> publisher) {
        return new ApplicationEventBridge(SingletonSupplier.of(publisher::getObject)::obtain);
    }
}
