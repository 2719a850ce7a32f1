package dev.eda.registry;

import static java.util.Objects.requireNonNull;

import dev.eda.workers.Workers;
import javax.net.ssl.SSLContext;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.util.StringUtils;

/** The registry's client. It makes no request until a message needs a schema. */
@AutoConfiguration
@EnableConfigurationProperties(SchemaRegistryProperties.class)
public final class EdaSchemaRegistryAutoConfiguration {

    @Bean
    SchemaRegistry edaSchemaRegistry(
            SchemaRegistryProperties properties, Workers workers, ObjectProvider<SslBundles> bundles) {
        String name = properties.sslBundle();
        // A test slice has no bundles, and no broker either.
        SslBundles known = StringUtils.hasText(name) ? bundles.getIfAvailable() : null;
        SSLContext tls = known == null
                ? null
                : known.getBundle(requireNonNull(name).strip()).createSslContext();
        return new SchemaRegistry(properties, tls, workers);
    }
}
