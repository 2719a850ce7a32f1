package dev.eda.rabbitmq;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.transport.Transport;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** Offers the {@code rabbitmq} provider. It copies the settings of the application's factory, and changes nothing in it. */
@AutoConfiguration(before = EdaAutoConfiguration.class)
@ImportRuntimeHints(EdaRabbitAutoConfiguration.Hints.class)
public final class EdaRabbitAutoConfiguration {

    private static final String NAME = "rabbitmq";

    @Bean
    @ConditionalOnMissingBean(name = "edaRabbitBroker")
    Transport.Factory edaRabbitBroker(
            ObjectProvider<org.springframework.amqp.rabbit.connection.ConnectionFactory> factories,
            Environment environment) {
        return new Transport.Factory(
                NAME,
                Settings.isAnySet(environment, "spring.rabbitmq.host", "spring.rabbitmq.addresses"),
                (context, topics) -> {
                    if (Settings.connectionBean(factories, NAME, "ConnectionFactory")
                            instanceof AbstractConnectionFactory factory) {
                        return new RabbitTransport(
                                context,
                                topics,
                                new RabbitConnection(factory, "eda-consuming", context.workers()),
                                new RabbitConnection(factory, "eda-publishing", context.workers()));
                    }
                    throw new EdaConfigurationException(
                            "The rabbitmq provider can't copy the settings of a ConnectionFactory that routes to others.",
                            "Make a CachingConnectionFactory @Primary.");
                });
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.reflection().registerMethod(RabbitConnection.ADDRESSES, ExecutableMode.INVOKE);
        }
    }
}
