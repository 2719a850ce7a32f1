package dev.eda.webhooks.outgoing.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.eda.Digest;
import dev.eda.EdaConfigurationException;
import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.codec.EventClass;
import dev.eda.engine.ModuleContext;
import dev.eda.jdbc.Schema;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.jdbc.autoconfigure.EdaJdbcAutoConfiguration;
import dev.eda.listener.ListenerRegistry;
import dev.eda.privacy.Secrets;
import dev.eda.spi.EventPattern;
import dev.eda.spi.KnownEvents;
import dev.eda.spi.Monitor;
import dev.eda.spi.Tenants;
import dev.eda.webhooks.outgoing.WebhookEndpointDisabled;
import dev.eda.webhooks.outgoing.WebhookGivenUp;
import dev.eda.webhooks.outgoing.WebhookMapper;
import dev.eda.webhooks.outgoing.endpoint.ConfiguredEndpoints;
import dev.eda.webhooks.outgoing.endpoint.Credentials;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.EndpointTable;
import dev.eda.webhooks.outgoing.endpoint.ManagedEndpoints;
import dev.eda.webhooks.outgoing.endpoint.StoredEndpoint;
import dev.eda.webhooks.outgoing.log.DeliveryLog;
import dev.eda.webhooks.outgoing.log.Webhook;
import dev.eda.webhooks.outgoing.operate.ManagedDeliveries;
import dev.eda.webhooks.outgoing.operate.OutgoingMeters;
import dev.eda.webhooks.outgoing.operate.OutgoingResource;
import dev.eda.webhooks.outgoing.operate.PastEvents;
import dev.eda.webhooks.outgoing.send.Bodies;
import dev.eda.webhooks.outgoing.send.Failures;
import dev.eda.webhooks.outgoing.send.FanOut;
import dev.eda.webhooks.outgoing.send.Pacing;
import dev.eda.webhooks.outgoing.send.Sender;
import dev.eda.webhooks.outgoing.send.WebhookQueue;
import dev.eda.webhooks.outgoing.web.WebhookClient;
import dev.eda.workers.Workers;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Outgoing webhooks, once {@code eda.webhooks.outgoing.types} names any. */
@AutoConfiguration(after = {EdaAutoConfiguration.class, EdaJdbcAutoConfiguration.class})
@EnableConfigurationProperties(OutgoingWebhookProperties.class)
public final class EdaOutgoingWebhooksAutoConfiguration {
    private static final String TYPES = OutgoingWebhookProperties.PREFIX + ".types";
    private static final Schema.Tables TABLES = new Schema.Tables(
            "eda-webhooks-outgoing", "eda_outgoing_schema", "dev/eda/outgoing/schema/%s/V%d__eda_outgoing.sql", 1);

    /** Otherwise the endpoints would get nothing, and nothing would say why. */
    @Bean
    SmartInitializingSingleton edaOutgoingWebhooksCheck(
            OutgoingWebhookProperties properties, ObjectProvider<Sender> sender) {
        return () -> {
            if (!properties.endpoints().isEmpty() && sender.getIfAvailable() == null) {
                LogFactory.getLog(EdaOutgoingWebhooksAutoConfiguration.class)
                        .warn("The webhook endpoints " + properties.endpoints().keySet()
                                + " are configured, and get nothing until " + TYPES
                                + " names the event types that may leave");
            }
        };
    }

    static final class OnTypes extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                            .bind(TYPES, String[].class)
                            .map(types -> Stream.of(types).anyMatch(StringUtils::hasText))
                            .orElse(false)
                    ? ConditionOutcome.match()
                    : ConditionOutcome.noMatch(TYPES + " names no event type");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OnTypes.class)
    @RegisterReflectionForBinding({
        StoredEndpoint.class,
        Credentials.class,
        Webhook.class,
        WebhookGivenUp.class,
        WebhookEndpointDisabled.class,
        OutgoingResource.Page.class,
        OutgoingResource.EndpointView.class,
        OutgoingResource.AttemptView.class
    })
    static class Enabled {
        @Bean
        OutgoingSettings edaOutgoingSettings(OutgoingWebhookProperties properties) {
            return OutgoingSettings.read(properties);
        }

        @Bean
        @DependsOnDatabaseInitialization
        EndpointTable edaOutgoingEndpointTable(ModuleContext engine, ObjectProvider<EdaDatabases> found) {
            EdaDatabases databases = found.getIfAvailable(() -> {
                throw new EdaConfigurationException(
                        "Outgoing webhooks keep their endpoints and their log in a database, and there is none.",
                        "Add a DataSource.");
            });
            databases.prepare(databases.own(), TABLES);
            EndpointTable table = new EndpointTable(
                    databases.own(),
                    Digest.of(engine.settings().namespace(), engine.settings().storedName()));
            table.register();
            return table;
        }

        @Bean
        ConfiguredEndpoints edaOutgoingConfiguredEndpoints(
                OutgoingSettings settings, EndpointTable table, Secrets secrets, ModuleContext engine) {
            ConfiguredEndpoints configured = new ConfiguredEndpoints(
                    settings.endpoints(), table, new Directory(table, secrets, settings.endpoints()), engine);
            configured.store();
            return configured;
        }

        @Bean
        Directory edaOutgoingDirectory(ConfiguredEndpoints configured) {
            return configured.directory();
        }

        @Bean
        DeliveryLog edaOutgoingLog(OutgoingSettings settings, EndpointTable table, Workers workers) {
            return new DeliveryLog(table.database(), table.application(), settings.logRetention(), workers);
        }

        @Bean
        Monitor edaOutgoingErasure(ObjectProvider<Sender> sender) {
            return new Monitor() {
                @Override
                public void erased(String destination, String key) {
                    sender.getObject().erase(destination, key);
                }
            };
        }

        @Bean
        WebhookClient edaOutgoingClient(OutgoingSettings settings, Workers workers) {
            return new WebhookClient(
                    settings.check().urls().networks(), settings.timeout(), settings.concurrency(), workers);
        }

        @Bean
        FanOut edaOutgoingFanOut(
                OutgoingSettings settings,
                EndpointTable table,
                Directory directory,
                ModuleContext engine,
                ObjectProvider<WebhookMapper> mapper) {
            Bodies bodies = new Bodies(
                    engine.payloads(),
                    SingletonSupplier.of(() -> Optional.ofNullable(mapper.getIfAvailable()))::obtain);
            return new FanOut(settings.check().types(), directory, bodies, new WebhookQueue(engine, table.database()));
        }

        @Bean
        Sender edaOutgoingSender(
                OutgoingSettings settings,
                EndpointTable table,
                FanOut fanOut,
                DeliveryLog log,
                WebhookClient client,
                ModuleContext engine,
                ObjectProvider<Sender.Observer> observers) {
            Supplier<List<Sender.Observer>> found =
                    SingletonSupplier.of(() -> observers.stream().toList())::obtain;
            return new Sender(
                    fanOut,
                    client,
                    new Pacing(
                            fanOut.directory(),
                            settings.concurrency(),
                            engine.workers().clock()),
                    new Failures(table, fanOut.directory(), log, fanOut.queue(), engine, settings.disableAfter()),
                    settings.schedule(),
                    attempt -> found.get().forEach(observer -> observer.attempted(attempt)),
                    engine.workers());
        }

        @Bean
        SmartInitializingSingleton edaOutgoingListeners(Sender sender, ListenerRegistry registry) {
            return () -> {
                // Two mappers stop the start, and not the first event.
                var unused = sender.fanOut().bodies().mapper().get();
                registry.register(sender.fanOut().subscriber());
                registry.register(sender.subscriber());
                if (!sender.fanOut().queue().isDurable()) {
                    LogFactory.getLog(Sender.class)
                            .warn(
                                    "Outgoing webhooks wait in memory, and are lost when the process ends. Set eda.provider to database or to a broker.");
                }
            };
        }

        @Bean
        KnownEvents.Source edaKnownWebhookNotices() {
            return () -> Stream.of(WebhookGivenUp.class, WebhookEndpointDisabled.class)
                    .map(type -> requireNonNull(EventClass.of(type)))
                    .map(type -> new KnownEvents(type.destination(), EventPattern.literal(type.type())))
                    .toList();
        }

        @Bean
        ManagedEndpoints edaOutgoingEndpoints(
                OutgoingSettings settings,
                EndpointTable table,
                Directory directory,
                Secrets secrets,
                ModuleContext engine) {
            return new ManagedEndpoints(
                    table,
                    directory,
                    settings.check(),
                    secrets,
                    engine.workers().clock(),
                    engine.tenants()::current);
        }

        @Bean
        ManagedDeliveries edaOutgoingDeliveries(
                DeliveryLog log, FanOut fanOut, ModuleContext engine, ObjectProvider<KnownEvents.Source> known) {
            PastEvents past = new PastEvents(
                    engine,
                    fanOut,
                    () -> known.stream()
                            .flatMap(source -> source.knownEvents().stream())
                            .toList());
            return new ManagedDeliveries(log, past, engine.tenants()::current);
        }

        @Bean
        OutgoingResource edaOutgoingResource(
                Directory directory, ManagedEndpoints endpoints, ManagedDeliveries deliveries, Tenants tenants) {
            return new OutgoingResource(directory, endpoints, deliveries, tenants);
        }

        @Bean
        ConsolePage edaOutgoingPage() {
            return new ConsolePage(
                    "outgoing-webhooks",
                    "Outgoing webhooks",
                    new ClassPathResource(
                            "/dev/eda/outgoing/endpoint/page-outgoing-webhooks.js", OutgoingResource.class));
        }

        @Bean
        Upkeep edaOutgoingUpkeep(Sender sender, ManagedEndpoints endpoints, ConfiguredEndpoints configured) {
            return new Upkeep(sender, endpoints, configured);
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(MeterRegistry.class)
        static class Meters {
            @Bean
            Sender.Observer edaOutgoingMeters(ObjectProvider<MeterRegistry> registries, Directory directory) {
                MeterRegistry registry = registries.getIfUnique();
                return registry == null ? attempt -> {} : new OutgoingMeters(registry, directory);
            }
        }
    }
}
