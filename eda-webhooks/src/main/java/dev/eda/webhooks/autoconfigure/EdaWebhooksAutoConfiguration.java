package dev.eda.webhooks.autoconfigure;

import dev.eda.actuator.observe.WebhookMonitor;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.engine.ModuleContext;
import dev.eda.spi.KnownEvents;
import dev.eda.webhooks.WebhookSecretResolver;
import dev.eda.webhooks.WebhookValidator;
import dev.eda.webhooks.intake.Intake;
import dev.eda.webhooks.intake.Uploads;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import dev.eda.webhooks.web.ReactiveWebhooks;
import dev.eda.webhooks.web.ServletWebhooks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** The webhook endpoint, once {@code eda.webhooks.enabled} is true. */
@AutoConfiguration(after = EdaAutoConfiguration.class)
@EnableConfigurationProperties(WebhookProperties.class)
public final class EdaWebhooksAutoConfiguration {

    private static final String ENABLED = "eda.webhooks.enabled";

    /** Otherwise the providers would be answered 404 until they gave up, and nothing would say why. */
    @Bean
    SmartInitializingSingleton edaWebhooksSwitchCheck(WebhookProperties properties, ObjectProvider<Intake> intake) {
        return () -> {
            if (!properties.providers().isEmpty() && intake.getIfAvailable() == null) {
                LogFactory.getLog(EdaWebhooksAutoConfiguration.class)
                        .warn("The webhook providers " + properties.providers().keySet()
                                + " are configured, and receive nothing until " + ENABLED + "=true");
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(ENABLED)
    @Import(WebhookAcceptors.class)
    static class Enabled {

        @Bean
        Endpoints edaWebhookEndpoints(
                WebhookProperties properties, ListableBeanFactory beans, Environment environment) {
            Settings.requireStillOn(environment, ENABLED);
            String path = properties.path().strip().replaceAll("^/+|/+$", "");
            if (!path.matches("[\\w~-][\\w.~-]*(/[\\w~-][\\w.~-]*)*")) {
                throw Settings.mistake(
                        "eda.webhooks.path", properties.path(), "Use a plain path, such as webhooks or api/hooks.");
            }
            Map<String, WebhookValidator> validators = beans.getBeansOfType(WebhookValidator.class);
            List<WebhookSecretResolver> resolvers = beans.getBeanProvider(WebhookSecretResolver.class)
                    .orderedStream()
                    .toList();
            List<Endpoint> endpoints = new ArrayList<>();
            properties
                    .providers()
                    .forEach((id, given) ->
                            endpoints.add(new EndpointReader(id, given, properties, validators).read(resolvers)));
            return new Endpoints(path, endpoints);
        }

        @Bean
        Uploads edaWebhookUploads(WebhookProperties properties, ModuleContext engine) {
            String name = "eda.webhooks.body-timeout";
            Duration timeout = Settings.duration(name, properties.bodyTimeout());
            if (timeout.toMillis() < 1) {
                throw Settings.mistake(name, properties.bodyTimeout(), "Set it to more than zero, such as 10s.");
            }
            return new Uploads(engine.workers(), timeout);
        }

        @Bean
        KnownEvents.Source edaKnownWebhooks(Endpoints endpoints) {
            return () -> endpoints.all().stream()
                    .map(endpoint -> endpoint.naming().known())
                    .toList();
        }

        @Bean
        @ConditionalOnMissingBean
        Intake edaWebhookIntake(
                Endpoints endpoints, WebhookAcceptors acceptors, ModuleContext engine, List<WebhookMonitor> monitors) {
            return new Intake(
                    endpoints,
                    acceptors::of,
                    engine,
                    (provider, outcome, reason) ->
                            monitors.forEach(monitor -> monitor.webhook(provider, outcome, reason)));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(ENABLED)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class OnServlets {

        /** Boot registers it as a request listener too. */
        @Bean
        @ConditionalOnMissingBean
        ServletWebhooks edaServletWebhooks(
                Endpoints endpoints, Uploads uploads, Intake intake, Environment environment) {
            String servletPath = environment.getProperty("spring.mvc.servlet.path", "");
            return new ServletWebhooks(endpoints, uploads, intake, StringUtils.trimTrailingCharacter(servletPath, '/'));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(ENABLED)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnWebFlux {

        @Bean
        @ConditionalOnMissingBean
        ReactiveWebhooks edaReactiveWebhooks(Endpoints endpoints, Uploads uploads, Intake intake) {
            return new ReactiveWebhooks(endpoints, uploads, intake);
        }
    }
}
