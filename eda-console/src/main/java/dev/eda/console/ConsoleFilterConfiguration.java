package dev.eda.console;

import dev.eda.actuator.endpoint.EdaEndpoint;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Puts the filter on whichever server has the actuator, which may be one of its own. */
@ManagementContextConfiguration(proxyBeanMethods = false)
final class ConsoleFilterConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class OnServlets {

        @Bean
        @ConditionalOnAvailableEndpoint(EdaEndpoint.class)
        ServletConsoleFilter edaConsoleFilter(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new ServletConsoleFilter(new ConsoleHeaders(endpoints::getObject));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnWebFlux {

        @Bean
        @ConditionalOnAvailableEndpoint(EdaEndpoint.class)
        ReactiveConsoleFilter edaConsoleFilter(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new ReactiveConsoleFilter(new ConsoleHeaders(endpoints::getObject));
        }
    }
}
