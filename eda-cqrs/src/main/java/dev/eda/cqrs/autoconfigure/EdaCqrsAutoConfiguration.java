package dev.eda.cqrs.autoconfigure;

import dev.eda.EventSerializer;
import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.Settings;
import dev.eda.cqrs.CommandGateway;
import dev.eda.cqrs.CqrsInterceptor;
import dev.eda.cqrs.QueryGateway;
import dev.eda.cqrs.endpoint.CqrsResource;
import dev.eda.cqrs.messaging.CommandListeners;
import dev.eda.cqrs.messaging.Commands;
import dev.eda.cqrs.messaging.Dispatcher;
import dev.eda.cqrs.messaging.Interceptors;
import dev.eda.cqrs.messaging.Queries;
import dev.eda.cqrs.messaging.QueryListeners;
import dev.eda.cqrs.messaging.Rejections;
import dev.eda.cqrs.messaging.RemovedHandlers;
import dev.eda.cqrs.messaging.Requests;
import dev.eda.cqrs.projector.Trackers;
import dev.eda.cqrs.saga.SagaListeners;
import dev.eda.cqrs.saga.SagaState;
import dev.eda.cqrs.saga.Sagas;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.Engine;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.jdbc.autoconfigure.EdaJdbcAutoConfiguration;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Monitor;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.io.ClassPathResource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** The gateways, the event store, and the listeners behind handlers, sagas and projectors. */
@AutoConfiguration(after = {EdaAutoConfiguration.class, EdaJdbcAutoConfiguration.class})
@ConditionalOnBean(Engine.class)
@EnableConfigurationProperties(EdaCqrsProperties.class)
@ImportRuntimeHints(EdaCqrsAutoConfiguration.Hints.class)
@RegisterReflectionForBinding(SagaState.class)
public final class EdaCqrsAutoConfiguration {

    private final JsonMapper mapper;

    EdaCqrsAutoConfiguration(ObjectProvider<JsonMapper> mappers) {
        this.mapper = mappers.getIfUnique(JsonMapper::shared);
    }

    /** The running sagas of each type. */
    record AllSagas(List<Sagas> types) {}

    @Bean
    Events edaEventStore(
            Engine engine,
            ObjectProvider<EdaDatabases> databases,
            ObjectProvider<PlatformTransactionManager> managers,
            EventSerializer serializer,
            EngineClock clock,
            ObjectProvider<Components> components) {
        SingletonSupplier<Map<String, String>> renamed =
                SingletonSupplier.of(() -> components.getObject().renamedTypes());
        return new Events(
                SingletonSupplier.of(new Backends(engine, databases.getIfAvailable(), managers)::open)::obtain,
                engine,
                serializer,
                clock,
                type -> renamed.obtain().getOrDefault(type, type));
    }

    @Bean
    Components edaCqrsComponents(ConfigurableApplicationContext context, Engine engine, Events events) {
        return new Components(context, engine, events, mapper);
    }

    @Bean
    Interceptors edaCqrsInterceptors(ObjectProvider<CqrsInterceptor> interceptors) {
        return new Interceptors(
                SingletonSupplier.of(() -> interceptors.orderedStream().toList())::obtain);
    }

    @Bean
    Rejections edaRejections() {
        return new Rejections();
    }

    @Bean
    Requests edaRequests(Engine engine, ListenerRegistry registry) {
        return new Requests(engine, registry);
    }

    @Bean
    Dispatcher edaDispatcher(
            Engine engine,
            Components components,
            Interceptors interceptors,
            Requests requests,
            EngineClock clock,
            EdaCqrsProperties properties) {
        return new Dispatcher(
                engine,
                components.handlers::obtain,
                interceptors,
                requests,
                clock,
                Settings.duration("eda.cqrs.timeout", properties.timeout()));
    }

    @Bean
    @ConditionalOnMissingBean
    CommandGateway edaCommandGateway(Dispatcher dispatcher, EventSerializer serializer) {
        return new Commands(dispatcher, serializer);
    }

    @Bean
    @ConditionalOnMissingBean
    QueryGateway edaQueryGateway(Dispatcher dispatcher, Engine engine) {
        return new Queries(dispatcher, engine.payloads());
    }

    @Bean
    Trackers edaProjectors(Engine engine, Events events, ConfigurableListableBeanFactory beans) {
        return new Trackers(engine, events, beans);
    }

    @Bean
    Monitor edaCqrsMonitor(Trackers trackers, Events events) {
        return new Monitor() {
            @Override
            public List<String> stillHolding(String destination, String key) {
                return events.holds(destination, key)
                        ? List.of("the event store, which keeps its events for good")
                        : List.of();
            }

            @Override
            public boolean isBusy() {
                return trackers.isBusy();
            }
        };
    }

    @Bean
    @Lazy(false)
    AllSagas edaSagas(
            Engine engine,
            Components components,
            Events events,
            Dispatcher dispatcher,
            EventSerializer serializer,
            EngineClock clock,
            ListenerRegistry registry) {
        SagaListeners listeners = new SagaListeners(engine, new Commands(dispatcher, serializer));
        String group = engine.settings().groupOrApplication();
        List<Sagas> all = components.sagas.obtain().stream()
                .map(model -> new Sagas(model, group, events.backend(), mapper, listeners, clock::now))
                .toList();
        all.forEach(sagas -> listeners.register(sagas, events.backend(), registry));
        return new AllSagas(all);
    }

    @Bean
    SmartInitializingSingleton edaHandlerListeners(
            Engine engine,
            Components components,
            Events events,
            Interceptors interceptors,
            Rejections rejections,
            Requests requests,
            EventSerializer serializer,
            ListenerRegistry registry) {
        return () -> {
            components.requireBeans();
            new CommandListeners(engine, events, interceptors, rejections, serializer)
                    .register(components.handlers.obtain(), registry);
            new RemovedHandlers(engine).register(components.handlers.obtain(), registry);
            new QueryListeners(engine, interceptors, requests).register(components.handlers.obtain(), registry);
        };
    }

    @Bean
    EdaResource edaCqrsResource(Components components, AllSagas sagas, Trackers projectors, Events events) {
        return new CqrsResource(components.aggregates::obtain, sagas::types, projectors, events);
    }

    @Bean
    ConsolePage edaAggregatesPage() {
        return page("aggregates");
    }

    @Bean
    ConsolePage edaSagasPage() {
        return page("sagas");
    }

    @Bean
    ConsolePage edaProjectorsPage() {
        return page("projectors");
    }

    private static ConsolePage page(String id) {
        return new ConsolePage(
                id, StringUtils.capitalize(id), new ClassPathResource("page-" + id + ".js", CqrsResource.class));
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern("dev/eda/cqrs/schema/**").registerPattern("dev/eda/cqrs/endpoint/*.js");
        }
    }
}
