package dev.eda.test;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializer;
import dev.eda.PublishInterceptor;
import dev.eda.spi.ReservedDestinations;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/** Gives each Spring test context the test beans, and a namespace of its own. */
final class EdaContextCustomizerFactory implements ContextCustomizerFactory {

    @Override
    public ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        return new Customizer();
    }

    /** A record, because the context cache compares customizers. */
    private record Customizer() implements ContextCustomizer {

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            isolate(context, configuration);
            if (context.getBeanFactory() instanceof BeanDefinitionRegistry registry) {
                BeanFactory beans = context.getBeanFactory();
                PublishedEvents events = new PublishedEvents();
                context.getBeanFactory().registerSingleton("edaPublishedEvents", events);
                context.getBeanFactory()
                        .registerSingleton(
                                "edaEventRecorder", new Recorder(beans.getBeanProvider(EventSerializer.class), events));
                context.getBeanFactory().registerSingleton("edaLeftovers", new Leftovers());
                // Lazy, because a slice may have no bus.
                RootBeanDefinition bus = new RootBeanDefinition(TestBus.class, () -> TestBus.of(beans));
                bus.setLazyInit(true);
                registry.registerBeanDefinition("edaTestBus", bus);
                context.addBeanFactoryPostProcessor(new TestClock());
            }
        }

        /** Cached contexts often share a database. A test that names a namespace itself means to share it. */
        private static void isolate(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            if (Arrays.stream(configuration.getPropertySourceProperties())
                    .noneMatch(line -> line.contains("eda.namespace"))) {
                context.getEnvironment()
                        .getPropertySources()
                        .addFirst(
                                new MapPropertySource("edaTest", Map.of("eda.namespace", "test-" + UUID.randomUUID())));
            }
        }
    }

    /** Last among the interceptors, so that it sees what the provider will. */
    private record Recorder(ObjectProvider<EventSerializer> serializers, PublishedEvents events)
            implements PublishInterceptor, Ordered {

        @Override
        public EventEnvelope intercept(EventEnvelope envelope) {
            EventSerializer serializer = serializers.getObject();
            EventEnvelope copy = serializer.deserialize(serializer.serialize(envelope)).toBuilder()
                    .deliverAt(envelope.deliverAt())
                    .build();
            if (!ReservedDestinations.contains(copy.destination())) {
                events.record(copy);
            }
            return copy;
        }

        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }
}
