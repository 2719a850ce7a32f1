package dev.eda.redis;

import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.transport.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Offers the {@code redis} provider, on the application's connection factory. */
@AutoConfiguration(before = EdaAutoConfiguration.class)
@EnableConfigurationProperties(EdaRedisProperties.class)
@ImportRuntimeHints(EdaRedisAutoConfiguration.Hints.class)
public final class EdaRedisAutoConfiguration {

    private static final String NAME = "redis";

    /** The list makes Spring close the factories only after the engine. */
    @Bean
    @ConditionalOnMissingBean(name = "edaRedisBroker")
    Transport.Factory edaRedisBroker(
            ObjectProvider<RedisConnectionFactory> factories,
            List<RedisConnectionFactory> unused,
            EdaRedisProperties properties,
            Environment environment) {
        return new Transport.Factory(
                NAME,
                Settings.isAnySet(
                        environment,
                        "spring.data.redis.host",
                        "spring.data.redis.url",
                        "spring.data.redis.sentinel.nodes"),
                (context, topics) -> {
                    if (Settings.isAnySet(environment, "spring.data.redis.cluster.nodes")) {
                        throw Redis.noCluster();
                    }
                    return new RedisTransport(
                            context,
                            topics,
                            new Redis(
                                    Settings.connectionBean(factories, NAME, "RedisConnectionFactory"),
                                    context.workers()),
                            properties);
                });
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern("dev/eda/redis/*.lua");
        }
    }
}
