package dev.eda.cqrs.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.actuator.catalog.Catalog;
import dev.eda.autoconfigure.ApplicationClasses;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import dev.eda.cqrs.Aggregate;
import dev.eda.cqrs.CommandHandler;
import dev.eda.cqrs.QueryHandler;
import dev.eda.cqrs.Saga;
import dev.eda.cqrs.aggregate.Aggregates;
import dev.eda.cqrs.aggregate.Repository;
import dev.eda.cqrs.messaging.Handlers;
import dev.eda.cqrs.messaging.Interceptors;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.model.Handler;
import dev.eda.cqrs.model.SagaModel;
import dev.eda.cqrs.store.Events;
import dev.eda.engine.ModuleContext;
import dev.eda.listener.BeanMethod;
import dev.eda.listener.ListenerRegistry;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** Finds the application's aggregates, sagas and handler methods, once each. */
final class Components {

    final SingletonSupplier<List<Repository>> aggregates = SingletonSupplier.of(this::findAggregates);
    final SingletonSupplier<List<SagaModel>> sagas = SingletonSupplier.of(this::findSagas);
    final SingletonSupplier<Handlers> handlers = SingletonSupplier.of(this::findHandlers);
    final JsonMapper mapper;

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory factory;
    private final ModuleContext engine;
    private final Events events;
    private final List<Class<?>> scanned;

    Components(ConfigurableApplicationContext context, ModuleContext engine, Events events) {
        this.context = context;
        this.factory = context.getBeanFactory();
        this.engine = engine;
        this.events = events;
        this.mapper = context.getBeanProvider(JsonMapper.class).getIfUnique(JsonMapper::shared);
        this.scanned = ApplicationClasses.annotatedWith(List.of(Aggregate.class, Saga.class), context);
    }

    private Object bean(MethodParameter parameter) {
        return requireNonNull(factory.resolveDependency(new DependencyDescriptor(parameter, true), null));
    }

    /** For when all singletons exist. */
    void requireBeans() {
        Stream.concat(handlers.obtain().all(), sagas.obtain().stream().flatMap(SagaModel::handlers))
                .forEach(this::requireBeans);
    }

    private void requireBeans(Handler handler) {
        for (MethodParameter parameter : handler.beanParameters()) {
            String type = parameter.getGenericParameterType().getTypeName();
            handler.require(hasBean(parameter), "Declare exactly one bean for its parameter of the type " + type);
        }
    }

    private boolean hasBean(MethodParameter parameter) {
        try {
            return factory.resolveDependency(new DependencyDescriptor(parameter, true), null) != null;
        } catch (NoSuchBeanDefinitionException e) {
            return false;
        } catch (BeanCreationException e) {
            // It is declared, and may need a scope that is active only while a handler runs.
            return true;
        }
    }

    /** Each alias's present type, by the event classes in the application's packages and those that its aggregates take. */
    Map<String, String> renamedTypes() {
        Catalog catalog = new Catalog(
                context.getBean(EventClasses.class),
                context.getBean(ListenerRegistry.class),
                engine.payloads(),
                Stream::empty);
        List<EventClass> known = new ArrayList<>(catalog.classes());
        aggregates
                .obtain()
                .forEach(repository -> known.addAll(repository.model().events()));
        return Handler.renamedTypes(known);
    }

    private List<Repository> findAggregates() {
        return models(Aggregate.class, type -> new AggregateModel(type, this::bean), AggregateModel::type)
                .map(model -> new Repository(model, events, mapper))
                .toList();
    }

    private List<SagaModel> findSagas() {
        return models(Saga.class, type -> new SagaModel(type, this::bean), SagaModel::type)
                .toList();
    }

    /** One for each class with that annotation, in the order of their types. */
    private <M> Stream<M> models(
            Class<? extends Annotation> mark, Function<Class<?>, M> modelOf, Function<M, String> typeOf) {
        Map<String, M> byType = new TreeMap<>();
        for (Class<?> type : scanned) {
            M model = AnnotatedElementUtils.hasAnnotation(type, mark) ? modelOf.apply(type) : null;
            if (model != null && byType.put(typeOf.apply(model), model) != null) {
                throw new EdaConfigurationException(
                        "Two classes with @" + mark.getSimpleName() + " have the type '" + typeOf.apply(model) + "'.",
                        "Give each a type of its own.");
            }
        }
        return byType.values().stream();
    }

    private Handlers findHandlers() {
        Handlers found = new Handlers(events, context.getBean(Interceptors.class));
        if (!aggregates.obtain().isEmpty()) {
            Aggregates runner = new Aggregates(events, engine);
            for (Repository repository : aggregates.obtain()) {
                found.addAggregate(repository, runner);
                repository.model().events().forEach(event -> engine.payloads().expectReader(event.javaClass()));
            }
        }
        for (String name : factory.getBeanNamesForType(Object.class)) {
            Class<?> target =
                    ScopedProxyUtils.isScopedTarget(name) ? null : AutoProxyUtils.determineTargetClass(factory, name);
            // Reading the methods of every framework class would slow the start, and can fail on optional types.
            if (target != null
                    && !target.getName().startsWith("org.springframework.")
                    && !AnnotatedElementUtils.hasAnnotation(target, Aggregate.class)) {
                Class<?> type = ClassUtils.getUserClass(target);
                methods(name, type, CommandHandler.class, found::addService);
                methods(name, type, QueryHandler.class, found::addQuery);
            }
        }
        return found;
    }

    private void methods(
            String bean, Class<?> type, Class<? extends Annotation> mark, BiConsumer<Handler, Handler.Call> add) {
        if (AnnotationUtils.isCandidateClass(type, mark)) {
            for (Handler handler : Handler.all(type, mark, this::bean)) {
                add.accept(handler, BeanMethod.of(factory, bean, type, handler.method())::invoke);
            }
        }
    }
}
