package dev.eda.autoconfigure;

import dev.eda.DeadLetterStore;
import dev.eda.DeadLetters;
import dev.eda.EdaConfigurationException;
import dev.eda.EdaOperations;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.EventSerializer;
import dev.eda.KeyWrapper;
import dev.eda.ListenerInterceptor;
import dev.eda.PayloadCodec;
import dev.eda.PublishInterceptor;
import dev.eda.TenantContext;
import dev.eda.Upcaster;
import dev.eda.codec.Codecs;
import dev.eda.codec.EventClasses;
import dev.eda.codec.GeneratedClasses;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.codec.Payloads;
import dev.eda.engine.DeadLetterView;
import dev.eda.engine.Engine;
import dev.eda.engine.EngineParts;
import dev.eda.engine.EngineSettings;
import dev.eda.listener.EdaListenerPostProcessor;
import dev.eda.listener.ListenerRegistry;
import dev.eda.operate.Jobs;
import dev.eda.operate.KnownDestinations;
import dev.eda.operate.Operations;
import dev.eda.privacy.Encryption;
import dev.eda.privacy.KeyScopeInterceptor;
import dev.eda.privacy.MemoryKeyStore;
import dev.eda.privacy.Secrets;
import dev.eda.privacy.SubjectKeyStore;
import dev.eda.publish.Transactions;
import dev.eda.spi.KnownEvents;
import dev.eda.spi.Monitor;
import dev.eda.spi.PastReader;
import dev.eda.spi.PublishTracer;
import dev.eda.spi.Tenants;
import dev.eda.store.Storage;
import dev.eda.transport.BodyFormat;
import dev.eda.transport.Transport;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Role;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/** The engine and its beans. Each is left out if the application declares its own. */
@AutoConfiguration
@EnableConfigurationProperties(EdaProperties.class)
@Import(BridgeConfiguration.class)
public final class EdaAutoConfiguration {

    // The two post-processors, and the registry that one needs, are created before any other bean.

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static ListenerRegistry edaListenerRegistry(Environment environment) {
        return new ListenerRegistry(SettingsReader.flowControls(environment));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static EdaListenerPostProcessor edaListenerPostProcessor(ListenerRegistry registry) {
        return new EdaListenerPostProcessor(registry);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static Transactions edaTransactions() {
        return new Transactions();
    }

    @Bean
    @ConditionalOnMissingBean
    EngineClock edaClock() {
        return new EngineClock();
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Workers edaWorkers(EngineClock clock, Environment environment) {
        return new Workers(clock, Threading.VIRTUAL.isActive(environment));
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Tenants edaTenants(ApplicationContext context, Workers workers) {
        boolean declared = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, TenantContext.class).length > 0;
        return declared
                ? new Tenants(() -> context.getBean(TenantContext.class), workers.executor("eda-no-tenant-"))
                : Tenants.NONE;
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Secrets edaSecrets(EdaProperties properties, Optional<KeyWrapper> service) {
        return new Secrets(properties.masterKey(), properties.formerMasterKeys(), service.orElse(null));
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Encryption edaEncryption(Secrets secrets, Tenants tenants, Workers workers, BeanFactory beans) {
        return new Encryption(secrets, () -> keyStore(beans), tenants, workers);
    }

    private static SubjectKeyStore keyStore(BeanFactory beans) {
        EngineSettings settings = beans.getBean(Engine.class).settings();
        SubjectKeyStore.Factory lasting =
                beans.getBeanProvider(SubjectKeyStore.Factory.class).getIfAvailable();
        if (lasting != null) {
            return lasting.open(settings.namespace());
        }
        if (!settings.providersInUse().stream().allMatch(EngineSettings::isInProcess)) {
            throw new EdaConfigurationException(
                    "The keys for personal data need a database, or a restart would lose them while the broker keeps the events.",
                    "Add dev.eda:eda-jdbc and a DataSource.");
        }
        return new MemoryKeyStore();
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Payloads edaPayloads(
            ObjectProvider<JsonMapper> mappers,
            List<GeneratedClasses.Source> generated,
            List<PayloadCodec> codecs,
            Encryption encryption) {
        return new Payloads(
                GeneratedClasses.addTo(mappers.getIfUnique(JsonMapper::shared), generated),
                new Codecs(codecs),
                encryption);
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    EventClasses edaEventClasses(ApplicationContext context) {
        return new ScannedEventClasses(context);
    }

    /** It must be declared before the built-in serializer, so that its condition sees only the application's own. */
    @Bean
    @Primary
    @ConditionalOnBean(
            value = {EventSerializer.class, PayloadCodec.class},
            search = SearchStrategy.CURRENT)
    EventSerializer edaEventSerializerWithCodecs(EventSerializer own, Payloads payloads) {
        return payloads.codecs().around(own);
    }

    @Bean
    @ConditionalOnMissingBean
    EventSerializer edaEventSerializer(Payloads payloads, EdaProperties properties) {
        return new JsonEventSerializer(payloads, SettingsReader.format(properties));
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Engine edaEngine(
            EdaProperties properties,
            ListenerRegistry listeners,
            Transactions transactions,
            Payloads payloads,
            EventClasses eventClasses,
            EventSerializer serializer,
            Workers workers,
            Tenants tenants,
            Optional<Storage.Factory> storage,
            List<Transport.Factory> brokers,
            ApplicationContext context) {
        MisspeltKeys.reportProperties(context, context.getEnvironment());
        ProviderNames providers = new ProviderNames(
                storage.isPresent(),
                brokers.stream().map(Transport.Factory::name).toList(),
                context.getBeanNamesForType(WithoutBrokers.class).length == 0);
        return new Engine(
                new SettingsReader(properties, context.getEnvironment(), providers)
                        .read(new FormatNames(all(context, BodyFormat.Factory.class), listeners)),
                new EngineParts(
                        listeners,
                        transactions,
                        payloads,
                        eventClasses,
                        serializer,
                        () -> all(context, Upcaster.class),
                        storage.orElse(null),
                        brokers,
                        workers,
                        tenants,
                        () -> Optional.ofNullable(
                                context.getBeanProvider(Clock.class).getIfUnique()),
                        () -> executor(context, properties.executor().bean()),
                        () -> all(context, PublishInterceptor.class),
                        () -> new KeyScopeInterceptor(payloads.encryption())
                                .around(all(context, ListenerInterceptor.class)),
                        () -> all(context, DeadLetterStore.class).stream()
                                .filter(store -> !(store instanceof DeadLetterView))
                                .toList(),
                        () -> all(context, Monitor.class),
                        () -> all(context, PastReader.class),
                        context.getBeanProvider(PublishTracer.class).getIfUnique()));
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    EventPublisher edaEventPublisher(Engine engine) {
        return engine.publisher();
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    EventScheduler edaEventScheduler(Engine engine) {
        return engine.scheduler();
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    DeadLetters edaDeadLetters(Engine engine) {
        return engine.deadLetters();
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    EdaOperations edaOperations(Engine engine, Jobs jobs, BeanFactory beans) {
        return new Operations(engine, new KnownDestinations(() -> knownEvents(beans), engine), jobs, "the application");
    }

    /** It takes the engine so that Spring closes it first, while a running job still has its connections. */
    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Jobs edaJobs(Engine engine) {
        return new Jobs(engine.workers());
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    DeadLetterStore edaDeadLetterStore(Engine engine) {
        return engine.deadLetterStore();
    }

    @Bean
    @ConditionalOnMissingBean(name = "edaPublishingLifecycle", search = SearchStrategy.CURRENT)
    SmartLifecycle edaPublishingLifecycle(Engine engine) {
        return EngineLifecycle.publishing(engine);
    }

    @Bean
    @ConditionalOnMissingBean(name = "edaConsumingLifecycle", search = SearchStrategy.CURRENT)
    SmartLifecycle edaConsumingLifecycle(Engine engine) {
        return EngineLifecycle.consuming(engine);
    }

    @Bean
    @ConditionalOnMissingBean(name = "edaListenerSpellingCheck", search = SearchStrategy.CURRENT)
    ApplicationListener<ContextRefreshedEvent> edaListenerSpellingCheck(
            ListenerRegistry listeners, ApplicationContext context) {
        return refreshed -> {
            if (refreshed.getApplicationContext().equals(context)) {
                MisspeltKeys.reportListenerIds(listeners, context.getEnvironment());
                new MisspeltListeners(knownEvents(context)).report(listeners.listeners());
            }
        };
    }

    @Bean
    KnownEvents.Source edaKnownEvents(Engine engine, EventClasses scanned) {
        return () -> MisspeltListeners.knownTo(engine, scanned);
    }

    private static List<KnownEvents> knownEvents(BeanFactory beans) {
        return all(beans, KnownEvents.Source.class).stream()
                .flatMap(source -> source.knownEvents().stream())
                .toList();
    }

    private static <T> List<T> all(BeanFactory beans, Class<T> type) {
        return beans.getBeanProvider(type).orderedStream().toList();
    }

    private static Executor executor(BeanFactory beans, @Nullable String given) {
        String name = StringUtils.hasText(given) ? given.strip() : null;
        try {
            if (name != null) {
                return beans.getBean(name, Executor.class);
            }
            String boots = TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;
            return beans.containsBean(boots) ? beans.getBean(boots, Executor.class) : beans.getBean(Executor.class);
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            throw new EdaConfigurationException(
                    "The executor provider has no Executor to run on: " + e.getMessage() + ".",
                    "Set eda.executor.bean to the name of an Executor bean.");
        }
    }
}
