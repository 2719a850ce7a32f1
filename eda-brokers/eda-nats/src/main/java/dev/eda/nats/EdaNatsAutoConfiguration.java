package dev.eda.nats;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.transport.Transport;
import io.nats.client.Nats;
import io.nats.client.Options;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Offers the {@code nats} provider. */
@AutoConfiguration(before = EdaAutoConfiguration.class)
@EnableConfigurationProperties(EdaNatsProperties.class)
public final class EdaNatsAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "edaNatsBroker")
    Transport.Factory edaNatsBroker(
            EdaNatsProperties properties, ObjectProvider<SslBundles> bundles, Environment environment) {
        return new Transport.Factory("nats", Settings.isAnySet(environment, "eda.nats.url"), (context, topics) -> {
            NatsClient client = new NatsClient(options(properties, bundles), context.workers());
            return new NatsTransport(context, topics, client, properties.syncAlways());
        });
    }

    private static Options.Builder options(EdaNatsProperties properties, ObjectProvider<SslBundles> bundles) {
        Options.Builder options = Options.builder();
        try {
            options.servers(StringUtils.tokenizeToStringArray(properties.url(), ","));
        } catch (IllegalArgumentException e) {
            // The cause would show the URL, which may hold a password.
            throw new EdaConfigurationException(
                    "The property eda.nats.url isn't a list of URLs.", "Write each as nats://host:4222.");
        }
        if (StringUtils.hasText(properties.username())) {
            options.userInfo(properties.username(), properties.password());
        }
        if (StringUtils.hasText(properties.credentials())) {
            options.authHandler(Nats.credentials(properties.credentials()));
        }
        if (StringUtils.hasText(properties.sslBundle())) {
            options.sslContext(
                    bundles.getObject().getBundle(properties.sslBundle()).createSslContext());
        }
        return options;
    }
}
