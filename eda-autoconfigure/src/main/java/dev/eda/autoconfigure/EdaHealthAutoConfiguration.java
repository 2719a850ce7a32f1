package dev.eda.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.eda.engine.Engine;
import dev.eda.spi.Problem;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The {@code eda} health indicator. It reports what the engine already knows, and asks no database or broker. */
@AutoConfiguration(after = EdaAutoConfiguration.class)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(Engine.class)
@ConditionalOnEnabledHealthIndicator("eda")
public final class EdaHealthAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "edaHealthIndicator")
    HealthIndicator edaHealthIndicator(Engine engine) {
        return () -> {
            Map<Boolean, List<String>> byFailing = engine.problems().stream()
                    .collect(Collectors.partitioningBy(
                            Problem::failing, Collectors.mapping(Problem::text, Collectors.toList())));
            List<String> failures = requireNonNull(byFailing.get(true));
            return (failures.isEmpty() ? Health.up() : Health.down())
                    .withDetail("providers", engine.settings().providersInUse())
                    .withDetail("failures", failures)
                    .withDetail("warnings", requireNonNull(byFailing.get(false)))
                    .build();
        };
    }
}
