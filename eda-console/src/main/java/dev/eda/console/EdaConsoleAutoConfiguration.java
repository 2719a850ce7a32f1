package dev.eda.console;

import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.actuator.endpoint.EdaEndpoint;
import dev.eda.actuator.endpoint.EdaEndpointAutoConfiguration;
import dev.eda.actuator.endpoint.EdaResource;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;

/** The console, wherever the endpoint is exposed. */
@AutoConfiguration(after = EdaEndpointAutoConfiguration.class)
@ConditionalOnBean(EdaEndpoint.class)
@ImportRuntimeHints(EdaConsoleAutoConfiguration.Hints.class)
public final class EdaConsoleAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "edaConsole")
    EdaResource edaConsole(ObjectProvider<ConsolePage> pages) {
        return new ConsoleResource(pages.orderedStream().toList());
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern("dev/eda/console/*").registerPattern(ConsoleResource.D3);
            // These are the pages that other modules add.
            hints.resources().registerPattern("dev/eda/*/endpoint/*.js");
        }
    }
}
