package dev.eda.actuator.endpoint;

import dev.eda.EdaOperations;
import dev.eda.Job;
import dev.eda.actuator.catalog.Catalog;
import dev.eda.actuator.observe.EdaObservabilityAutoConfiguration;
import dev.eda.actuator.observe.RecentEvents;
import dev.eda.actuator.observe.Sample;
import dev.eda.actuator.observe.Sampler;
import dev.eda.actuator.observe.Traffic;
import dev.eda.engine.Engine;
import dev.eda.workers.EngineClock;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** The endpoint, once it is exposed. */
@AutoConfiguration(after = EdaObservabilityAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(Sampler.class)
public final class EdaEndpointAutoConfiguration {

    /** A document that takes no parameters, and shows no values. */
    private record Document(String name, Supplier<Object> content) implements EdaResource {

        @Override
        public @Nullable Object read(EdaRequest request) {
            return request.is() ? content.get() : null;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnAvailableEndpoint(EdaEndpoint.class)
    @EnableConfigurationProperties(EdaEndpointProperties.class)
    @RegisterReflectionForBinding({
        OverviewResource.Overview.class,
        Sample.Point.class,
        Views.Page.class,
        DeadLettersResource.DeadLetter.class,
        DeadLettersResource.Causes.class,
        ParkedResource.Parked.class,
        DelayedResource.Delayed.class,
        EventsResource.Hits.class,
        Flow.Graph.class,
        EventTypes.EventType.class,
        Traffic.Webhooks.class,
        Job.Status.class
    })
    static class Exposed {

        @Bean
        RecentEvents edaRecentEvents(EngineClock clock) {
            return new RecentEvents(clock);
        }

        @Bean
        static OperationInvokerAdvisor edaEndpointFields() {
            return new AllFields();
        }

        @Bean
        @ConditionalOnMissingBean
        EdaEndpoint edaEndpoint(
                Engine engine,
                EdaOperations operations,
                Sampler sampler,
                Traffic traffic,
                RecentEvents recent,
                Catalog catalog,
                EdaEndpointProperties properties,
                EndpointAccessResolver access,
                Environment environment,
                ObjectProvider<EdaResource> more) {
            EventTypes types = new EventTypes(
                    catalog,
                    sampler,
                    engine.settings().application(),
                    environment.getProperty("spring.application.version", "unversioned"));
            List<EdaResource> own = List.of(
                    new OverviewResource(
                            engine,
                            sampler,
                            access.accessFor(EndpointId.of(EdaEndpoint.ID), Access.READ_ONLY) == Access.UNRESTRICTED),
                    new DeadLettersResource(engine, operations, sampler),
                    new ParkedResource(engine),
                    new DelayedResource(engine),
                    new EventsResource(engine, recent),
                    new JobsResource(operations),
                    new OperationsResource("listeners", operations, sampler),
                    new OperationsResource("groups", operations, sampler),
                    new OperationsResource("keys", operations, sampler),
                    new SubjectsResource(operations, engine.payloads().encryption()),
                    new Document("flow", () -> Flow.of(sampler.latest().reports())),
                    new Document("catalog", types::all),
                    new Document("asyncapi", types::asyncApi),
                    new Document("webhooks", traffic::webhooks));
            return new EdaEndpoint(
                    SingletonSupplier.of(
                            () -> Stream.concat(own.stream(), more.stream()).toList())::obtain,
                    properties);
        }
    }
}
