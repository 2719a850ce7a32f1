package dev.eda.kafka;

import dev.eda.transport.OutboundMessage;
import dev.eda.transport.SendFailure;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Sends a batch at once, and lets no record be written after one before it has failed. Thread-safe. */
final class KafkaSender implements AutoCloseable {

    private final ProducerPool events;
    private final ProducerPool deadLetters;

    KafkaSender(KafkaSettings settings) {
        this.events = new ProducerPool(() -> settings.newProducer(settings.maxRequestSize()));
        this.deadLetters = settings.maxRequestSize() == settings.maxDeadLetterSize()
                ? events
                : new ProducerPool(() -> settings.newProducer(settings.maxDeadLetterSize()));
    }

    List<SendFailure> send(List<OutboundMessage> batch) {
        ProducerPool pool = !batch.isEmpty() && batch.get(0).topic().holdsDeadLetters() ? deadLetters : events;
        // A single record has none behind it to stop, so its failure never closes the producer.
        ProducerPool.Entry entry = pool.borrow(
                batch.size() < 2
                        ? Set.of()
                        : batch.stream().map(message -> message.topic().name()).collect(Collectors.toSet()));
        try {
            return send(batch, entry);
        } finally {
            pool.giveBack(entry);
        }
    }

    private static List<SendFailure> send(List<OutboundMessage> batch, ProducerPool.Entry entry) {
        Producer<byte[], byte[]> producer = entry.producer();
        Thread caller = Thread.currentThread();
        Queue<SendFailure> unsent = new ConcurrentLinkedQueue<>();
        Map<String, Exception> stopped = new ConcurrentHashMap<>();
        CountDownLatch answers = new CountDownLatch(batch.size());
        for (int i = 0; i < batch.size(); i++) {
            int index = i;
            String topic = batch.get(i).topic().name();
            Callback answer = (written, failure) -> {
                if (failure != null) {
                    stopped.putIfAbsent(topic, failure);
                    unsent.add(new SendFailure(
                            index,
                            failure,
                            failure instanceof RecordTooLargeException || failure instanceof InvalidRecordException));
                    // The producer would go on with the records behind this one. Closing it from its own thread stops
                    // them.
                    if (batch.size() > 1 && !Thread.currentThread().equals(caller)) {
                        entry.abandon(producer);
                    }
                }
                answers.countDown();
            };
            Exception earlier = stopped.get(topic);
            try {
                if (earlier == null) {
                    var unused = producer.send(KafkaRecords.write(batch.get(i)), answer);
                } else {
                    answer.onCompletion(null, new KafkaException(earlier.getMessage(), earlier));
                }
            } catch (KafkaException | IllegalStateException e) {
                // Either the producer is closed, or it is in a state that it can't leave.
                entry.abandon(producer);
                answer.onCompletion(null, e);
            }
        }
        try {
            answers.await();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        return List.copyOf(unsent);
    }

    void sendOrThrow(List<OutboundMessage> batch) {
        List<SendFailure> unsent = send(batch);
        if (!unsent.isEmpty()) {
            Throwable cause = unsent.get(0).cause();
            throw cause instanceof KafkaException kafkas ? kafkas : new KafkaException(cause);
        }
    }

    @Override
    public void close() {
        try (deadLetters) {
            events.close();
        }
    }
}
