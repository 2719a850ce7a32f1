package dev.eda.samples.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.EventInbox;
import dev.eda.EventSink;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;
import tools.jackson.databind.json.JsonMapper;

/** With Spring Cloud AWS, an {@code @SqsListener} method would take the place of the polling. */
@Component
class SqsBridge implements EventSink {

    private final EventInbox inbox;
    private final SqsClient sqs;
    private final JsonMapper json;
    private final String payments;
    private final String receipts;

    SqsBridge(EventInbox inbox, SqsClient sqs, JsonMapper json) {
        this.inbox = inbox;
        this.sqs = sqs;
        this.json = json;
        this.payments =
                sqs.getQueueUrl(queue -> queue.queueName("payments.fifo")).queueUrl();
        this.receipts =
                sqs.getQueueUrl(queue -> queue.queueName("receipts.fifo")).queueUrl();
    }

    @Scheduled(fixedDelay = 10)
    void receive() {
        List<Message> messages = sqs.receiveMessage(request ->
                        request.queueUrl(payments).maxNumberOfMessages(10).waitTimeSeconds(1))
                .messages();
        inbox.acceptAll(messages.stream().map(this::toEvent).toList());
        for (Message message : messages) {
            sqs.deleteMessage(request -> request.queueUrl(payments).receiptHandle(message.receiptHandle()));
        }
    }

    private EventEnvelope toEvent(Message message) {
        Warehouse.Payment payment = json.readValue(message.body(), Warehouse.Payment.class);
        return EventEnvelope.builder("payments", "payment.received")
                .eventId(message.messageId())
                .key(payment.orderId())
                .payload(payment)
                .build();
    }

    @Override
    public void send(List<EventEnvelope> events) {
        SendMessageBatchResponse response = sqs.sendMessageBatch(request -> request.queueUrl(receipts)
                .entries(events.stream().map(this::toEntry).toList()));
        if (!response.failed().isEmpty()) {
            throw new IllegalStateException(
                    "SQS has refused an entry with " + response.failed().get(0).code());
        }
    }

    private SendMessageBatchRequestEntry toEntry(EventEnvelope event) {
        return SendMessageBatchRequestEntry.builder()
                .id(UUID.randomUUID().toString())
                .messageDeduplicationId(hash(event.tenant(), event.eventId()))
                .messageGroupId(hash(event.tenant(), requireNonNull(event.key()).partitionKey()))
                .messageBody(json.writeValueAsString(event.toMap()))
                .build();
    }

    /** SQS allows fewer characters than a key or an id may have. */
    private static String hash(@Nullable String tenant, String name) {
        return UUID.nameUUIDFromBytes((requireNonNullElse(tenant, "") + "\n" + name).getBytes(UTF_8))
                .toString();
    }
}
