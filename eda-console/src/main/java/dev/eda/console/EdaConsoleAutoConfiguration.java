package dev.eda.console;

import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.actuator.endpoint.EdaEndpoint;
import dev.eda.actuator.endpoint.EdaEndpointAutoConfiguration;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.actuator.observe.Sampler;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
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
@RegisterReflectionForBinding(FlowLayout.class)
public final class EdaConsoleAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "edaConsole")
    EdaResource edaConsole(ObjectProvider<ConsolePage> pages, Sampler sampler) {
        return new ConsoleResource(pages.orderedStream().toList(), sampler);
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern("dev/eda/console/*");
            ConsoleResource.WEBJARS.values().forEach(hints.resources()::registerPattern);
            // These are the pages that other modules add.
            hints.resources().registerPattern("dev/eda/*/endpoint/*.js");
        }
    }
}
