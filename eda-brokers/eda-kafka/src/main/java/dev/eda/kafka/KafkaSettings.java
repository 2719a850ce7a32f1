package dev.eda.kafka;

import dev.eda.transport.TransportContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The application's client settings, with what the promises need forced, and better defaults for the rest. */
final class KafkaSettings {

    /** The bytes that are reserved for a record's key and headers, and for the batch around it. */
    static final int OVERHEAD = 4 << 10;

    /** What a broker and a producer allow unless they are told otherwise. */
    static final int USUAL_RECORD_LIMIT = 1 << 20;

    /** The client holds one fetch of each broker ahead, so on a small heap they are smaller. */
    private static final int FETCH_BYTES =
            (int) Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 64);

    /** The time for a hand-over beside its running attempts. It is also how long a request to join waits for its answer. */
    private static final Duration HAND_OVER = Duration.ofMinutes(1);

    /** Kafka takes milliseconds in an {@code int}, and adds to them. */
    private static final Duration LONGEST_HAND_OVER = Duration.ofDays(20);

    private static final AtomicInteger clients = new AtomicInteger();

    private final Map<String, Object> producer;
    private final Map<String, Object> consumer;
    private final Map<String, Object> admin;
    private final int maxBodySize;

    KafkaSettings(
            Map<String, Object> producer,
            Map<String, Object> consumer,
            Map<String, Object> admin,
            TransportContext context) {
        this.producer = producer;
        this.consumer = consumer;
        this.admin = admin;
        long recordLimit =
                Long.parseLong(producer.getOrDefault(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, USUAL_RECORD_LIMIT)
                        .toString()
                        .strip());
        this.maxBodySize = (int) Math.min(256 << 20, context.maxEventSizeOr(recordLimit - OVERHEAD));
    }

    int maxBodySize() {
        return maxBodySize;
    }

    /** A dead letter adds a stack trace, and may be of a foreign record that no limit of ours has seen. */
    int maxDeadLetterSize() {
        return Math.max(8 << 20, 2 * maxBodySize);
    }

    /** A service may close the connection at a request that is larger than the application's own setting. */
    int maxRequestSize() {
        return producer.containsKey(ProducerConfig.MAX_REQUEST_SIZE_CONFIG)
                ? maxBodySize + OVERHEAD
                : maxDeadLetterSize();
    }

    Producer<byte[], byte[]> newProducer(int maxRequestSize) {
        Map<String, Object> all = copy(producer);
        all.keySet()
                .removeAll(List.of(
                        ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                        ProducerConfig.PARTITIONER_CLASS_CONFIG,
                        ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG,
                        ProducerConfig.RETRIES_CONFIG));
        all.put(ProducerConfig.ACKS_CONFIG, "all");
        all.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        // With more requests in flight, a batch could be written although the one before it then fails for good.
        all.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        all.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, maxRequestSize);
        all.put(ProducerConfig.BUFFER_MEMORY_CONFIG, Math.max(32L << 20, 2L * maxDeadLetterSize()));
        // Every send is waited for, so lingering would only add to that. Batches form while a request is in flight.
        all.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        all.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 128 << 10);
        all.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000);
        if (!all.containsKey(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG)
                && !all.containsKey(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG)) {
            all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
            all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 15_000);
        }
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Without a group, the consumer has to be given its partitions. */
    KafkaConsumer<byte[], byte[]> newConsumer(@Nullable String groupId, Duration longestAttempt) {
        Map<String, Object> all = copy(consumer);
        all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        // The reader chooses where to begin, and has to notice when events have been deleted under it.
        all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        // These are set for the pace of the application's own listeners. Here no listener runs on the polling thread.
        all.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1_000);
        // Only a hand-over keeps that thread from polling. If it outlasts this limit, Kafka takes all partitions away.
        long interval = Math.min(
                LONGEST_HAND_OVER.toMillis(), HAND_OVER.plus(longestAttempt).toMillis());
        all.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, (int) interval);
        // The connection of a request to join is idle while the group waits, and must not be closed for that.
        all.putIfAbsent(ConsumerConfig.CONNECTIONS_MAX_IDLE_MS_CONFIG, Math.max(540_000, interval));
        if (!all.containsKey(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG)) {
            // The client replaces a connection on which a request has timed out, by default only after 30 seconds.
            all.putIfAbsent(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
        }
        all.putIfAbsent(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 15_000);
        // Fetches are large and short, because a busy partition's next fetch has to wait until the one for the idle
        // partitions has returned.
        all.putIfAbsent(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 2 << 20);
        all.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
        all.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_BYTES);
        // The system then grows the socket's buffer, so that the next fetch arrives while the last is being handled.
        all.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        if (groupId == null) {
            all.keySet().removeAll(List.of(ConsumerConfig.GROUP_ID_CONFIG, ConsumerConfig.GROUP_INSTANCE_ID_CONFIG));
        } else {
            all.put(ConsumerConfig.GROUP_ID_CONFIG, groupId);
        }
        if (!"consumer"
                .equalsIgnoreCase(String.valueOf(all.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG))
                        .strip())) {
            all.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
            if (!all.containsKey(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG)
                    && !all.containsKey(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG)) {
                all.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
                all.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
            }
        }
        return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    Admin newAdmin() {
        Map<String, Object> all = copy(admin);
        if (!all.containsKey(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG)
                && !all.containsKey(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG)) {
            all.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 5_000);
            all.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 5_000);
        }
        return Admin.create(all);
    }

    /** Two clients with one id would collide in JMX. */
    private static Map<String, Object> copy(Map<String, Object> given) {
        Map<String, Object> all = new HashMap<>(given);
        Object id = given.get(CommonClientConfigs.CLIENT_ID_CONFIG);
        all.put(
                CommonClientConfigs.CLIENT_ID_CONFIG,
                (id == null ? "" : id + "-") + "eda-" + clients.incrementAndGet());
        return all;
    }
}
