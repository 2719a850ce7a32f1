import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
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
