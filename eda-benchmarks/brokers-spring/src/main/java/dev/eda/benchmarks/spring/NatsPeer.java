package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Broker;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.JetStream;
import io.nats.client.JetStreamApiException;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/** jnats on one connection, with one stream and one durable pull consumer. Spring has no listener for NATS. */
record NatsPeer(Site site) implements Contender {

    private static final int EVENTS_PER_PULL = 5_000;
    private static final int EVENTS_PER_ACK = 250;

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.of();
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        try {
            Connection connection = Nats.connect(Options.builder()
                    .server(Broker.setting("eda.nats.url"))
                    .userInfo(Broker.setting("eda.nats.username"), Broker.setting("eda.nats.password"))
                    .build());
            context.registerBean(Connection.class, () -> connection);
            if (setup.role() == Setup.Role.STORE) {
                Bus bus = bus(connection);
                context.registerBean(Bus.class, () -> bus);
            } else {
                consume(connection, tally);
            }
        } catch (IOException | InterruptedException | JetStreamApiException e) {
            throw new IllegalStateException(e);
        }
    }

    private Bus bus(Connection connection) throws IOException, JetStreamApiException {
        connection
                .jetStreamManagement()
                .addStream(StreamConfiguration.builder()
                        .name(site.name())
                        .subjects(site.name())
                        .build());
        connection
                .jetStreamManagement()
                .addOrUpdateConsumer(
                        site.name(),
                        ConsumerConfiguration.builder()
                                .durable(Site.GROUP)
                                .ackPolicy(AckPolicy.All)
                                .maxAckPending(4L * EVENTS_PER_PULL)
                                .build());
        JetStream jetStream = connection.jetStream();
        return events -> events.stream()
                .map(event ->
                        jetStream.publishAsync(site.name(), JsonMapper.shared().writeValueAsBytes(event)))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private void consume(Connection connection, Tally tally) throws IOException, JetStreamApiException {
        connection
                .getConsumerContext(site.name(), Site.GROUP)
                .consume(ConsumeOptions.builder().batchSize(EVENTS_PER_PULL).build(), message -> {
                    OrderPlaced event = JsonMapper.shared().readValue(message.getData(), OrderPlaced.class);
                    if (message.metaData().streamSequence() % EVENTS_PER_ACK == 0
                            || message.metaData().pendingCount() == 0) {
                        message.ack();
                    }
                    tally.handled(0, event.id());
                });
    }
}
