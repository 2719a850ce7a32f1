package dev.eda.kafka;

import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.transport.Transport;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.ProducerFactory;

/** Offers the {@code kafka} provider. It copies the settings of the application's factories, and changes nothing in them. */
@AutoConfiguration(before = EdaAutoConfiguration.class)
public final class EdaKafkaAutoConfiguration {

    private static final String NAME = "kafka";

    @Bean
    @ConditionalOnMissingBean(name = "edaKafkaBroker")
    Transport.Factory edaKafkaBroker(
            ObjectProvider<ProducerFactory<?, ?>> producers,
            ObjectProvider<ConsumerFactory<?, ?>> consumers,
            ObjectProvider<KafkaAdmin> admins,
            Environment environment) {
        return new Transport.Factory(
                NAME,
                Settings.isAnySet(
                        environment, "spring.kafka.bootstrap-servers", "spring.kafka.consumer.bootstrap-servers"),
                (context, topics) -> new KafkaTransport(
                        context,
                        topics,
                        new KafkaSettings(
                                Settings.connectionBean(producers, NAME, "ProducerFactory")
                                        .getConfigurationProperties(),
                                Settings.connectionBean(consumers, NAME, "ConsumerFactory")
                                        .getConfigurationProperties(),
                                Settings.connectionBean(admins, NAME, "KafkaAdmin")
                                        .getConfigurationProperties(),
                                context)));
    }
}
