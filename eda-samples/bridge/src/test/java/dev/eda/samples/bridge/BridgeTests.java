package dev.eda.samples.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventInbox;
import dev.eda.bridge.Inbox;
import dev.eda.engine.ModuleContext;
import dev.eda.test.TestBus;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.elasticmq.rest.sqs.SQSRestServer;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.test.annotation.DirtiesContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageRequest;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;
import tools.jackson.databind.json.JsonMapper;

/** Each side fails once at the worst moment: after EDA or the queue has the message, and before the other hears of it. */
@SpringBootTest(
        properties = {
            "spring.artemis.mode=embedded",
            "spring.artemis.embedded.queues=orders,picks",
            "spring.jms.template.receive-timeout=30s",
            "eda.retry-delay=20ms"
        })
@DirtiesContext
class BridgeTests {

    private static final AtomicInteger repeats = new AtomicInteger();

    static {
        System.setProperty("aws.disableEc2Metadata", "true");
    }

    @TestConfiguration
    static class Servers {

        @Bean(destroyMethod = "stopAndWait")
        SQSRestServer elasticMq() {
            return SQSRestServerBuilder.withInterface("127.0.0.1")
                    .withDynamicPort()
                    .start();
        }

        @Bean
        SqsClient testSqs(SQSRestServer server) {
            SqsClient sqs = SqsClient.builder()
                    .endpointOverride(URI.create("http://127.0.0.1:"
                            + server.waitUntilStarted().localAddress().getPort()))
                    .region(Region.EU_WEST_1)
                    .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")))
                    .overrideConfiguration(settings -> settings.addExecutionInterceptor(new FailsOnce()))
                    .build();
            sqs.createQueue(queue -> queue.queueName("payments.fifo")
                    .attributes(
                            Map.of(QueueAttributeName.FIFO_QUEUE, "true", QueueAttributeName.VISIBILITY_TIMEOUT, "1")));
            sqs.createQueue(queue ->
                    queue.queueName("receipts.fifo").attributes(Map.of(QueueAttributeName.FIFO_QUEUE, "true")));
            return sqs;
        }

        /** Has the JMS listener fail after its first order is stored, so that Artemis delivers it again. */
        @Bean
        @Primary
        EventInbox failingInbox(ModuleContext engine, Inbox.Table table) {
            EventInbox inbox = new Inbox(engine, table, Duration.ofDays(1));
            AtomicBoolean failed = new AtomicBoolean();
            return events -> {
                int fresh = inbox.acceptAll(events);
                repeats.addAndGet(events.size() - fresh);
                if (events.stream().anyMatch(event -> event.destination().equals("orders"))
                        && !failed.getAndSet(true)) {
                    throw new IllegalStateException("The listener fails before it acknowledges");
                }
                return fresh;
            };
        }
    }

    /** Loses the first deletion, and the answer to the first batch. */
    static final class FailsOnce implements ExecutionInterceptor {
        private final AtomicBoolean deleted = new AtomicBoolean();
        private final AtomicBoolean sent = new AtomicBoolean();

        @Override
        public void beforeExecution(Context.BeforeExecution context, ExecutionAttributes attributes) {
            if (context.request() instanceof DeleteMessageRequest && !deleted.getAndSet(true)) {
                throw new IllegalStateException("The deletion is lost");
            }
        }

        @Override
        public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
            if (context.request() instanceof SendMessageBatchRequest && !sent.getAndSet(true)) {
                throw new IllegalStateException("The answer is lost");
            }
        }
    }

    @Autowired
    JmsTemplate jms;

    @Autowired
    SqsClient sqs;

    @Autowired
    JsonMapper json;

    @Autowired
    ApplicationContext context;

    @BeforeEach
    void forget() {
        repeats.set(0);
    }

    @Test
    void jmsOrdersBecomePicksOnceAndInOrder() {
        List<Warehouse.Order> orders = IntStream.range(0, 30)
                .mapToObj(n -> new Warehouse.Order("o" + n % 3, n))
                .toList();
        orders.forEach(order -> jms.convertAndSend("orders", json.writeValueAsString(order)));

        List<Warehouse.Order> picks = orders.stream()
                .map(any -> json.readValue((String) jms.receiveAndConvert("picks"), Warehouse.Order.class))
                .toList();

        assertThat(picks.stream().collect(Collectors.groupingBy(Warehouse.Order::orderId)))
                .isEqualTo(orders.stream().collect(Collectors.groupingBy(Warehouse.Order::orderId)));
        assertThat(repeats).hasPositiveValue();
        TestBus.of(context).awaitIdle();
        assertThat(jms.<Boolean>browse(
                        "picks", (session, queue) -> queue.getEnumeration().hasMoreElements()))
                .isFalse();
    }

    @Test
    void sqsPaymentsBecomeReceiptsOnceAndInOrder() {
        String in = sqs.getQueueUrl(queue -> queue.queueName("payments.fifo")).queueUrl();
        String out = sqs.getQueueUrl(queue -> queue.queueName("receipts.fifo")).queueUrl();
        List<Warehouse.Payment> payments = IntStream.range(0, 36)
                .mapToObj(n -> new Warehouse.Payment("o" + n % 12, n))
                .toList();
        payments.forEach(payment -> sqs.sendMessage(message -> message.queueUrl(in)
                .messageGroupId(payment.orderId())
                .messageDeduplicationId("p" + payment.instalment())
                .messageBody(json.writeValueAsString(payment))));
        await().atMost(Duration.ofSeconds(60))
                .until(() -> sqs
                        .getQueueAttributes(queue -> queue.queueUrl(in)
                                .attributeNames(
                                        QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
                                        QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE))
                        .attributes()
                        .values()
                        .stream()
                        .allMatch("0"::equals));
        TestBus.of(context).settle();

        List<Warehouse.Payment> receipts = new ArrayList<>();
        List<Message> batch;
        do {
            batch = sqs.receiveMessage(request -> request.queueUrl(out).maxNumberOfMessages(10))
                    .messages();
            for (Message message : batch) {
                receipts.add(json.treeToValue(json.readTree(message.body()).get("payload"), Warehouse.Payment.class));
                sqs.deleteMessage(request -> request.queueUrl(out).receiptHandle(message.receiptHandle()));
            }
        } while (!batch.isEmpty());

        assertThat(receipts.stream().collect(Collectors.groupingBy(Warehouse.Payment::orderId)))
                .isEqualTo(payments.stream().collect(Collectors.groupingBy(Warehouse.Payment::orderId)));
        assertThat(repeats).hasPositiveValue();
    }
}
