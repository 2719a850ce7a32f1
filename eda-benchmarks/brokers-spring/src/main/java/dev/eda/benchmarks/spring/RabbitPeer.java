package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** amqp-client, and {@link RabbitListener}: one consumer for all queues, or one for each if the listener blocks. */
public record RabbitPeer(Site site) implements Contender {

    /** For each queue. */
    public static final int PREFETCH = 1000;

    public static final int EVENTS_PER_ACK = 250;

    static class Counting {

        private final Tally tally;

        Counting(Tally tally) {
            this.tally = tally;
        }

        @RabbitListener(queues = "#{'${benchmark.queues}'.split(',')}")
        void on(OrderPlaced event) {
            tally.handled(0, event.id());
        }
    }

    /** What Spring Boot has no properties for. */
    static class DirectTuning {

        @Bean
        ContainerCustomizer<DirectMessageListenerContainer> direct(CachingConnectionFactory connections) {
            return container -> {
                container.setMessagesPerAck(EVENTS_PER_ACK);
                // Listeners run on the client's threads, of which there is otherwise one for each core.
                connections.setExecutor(Executors.newCachedThreadPool());
            };
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of(
                "benchmark.queues", String.join(",", queues()),
                "spring.rabbitmq.listener.type", site.slow() ? "direct" : "simple",
                "spring.rabbitmq.listener.direct.prefetch", PREFETCH,
                "spring.rabbitmq.listener.simple.prefetch", PREFETCH,
                "spring.rabbitmq.listener.simple.batch-size", EVENTS_PER_ACK);
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            context.registerBean(RabbitBus.class, () -> new RabbitBus(queues()));
            return;
        }
        context.registerBean(JacksonJsonMessageConverter.class, () -> new JacksonJsonMessageConverter());
        context.registerBean(Counting.class, () -> new Counting(tally));
        context.registerBean(DirectTuning.class, DirectTuning::new);
    }

    /** Named as Spring Cloud Stream names a group's queue, since it reads the same ones. */
    private List<String> queues() {
        return site.partitions().stream()
                .map(partition -> partition + "." + Site.GROUP)
                .toList();
    }
}
