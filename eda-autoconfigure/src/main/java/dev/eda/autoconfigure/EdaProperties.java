package dev.eda.autoconfigure;

import dev.eda.EdaListener;
import dev.eda.deliver.Backoff;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code eda.*} properties. Durations are text here, so that one without a unit can be refused.
 *
 * @param provider Where events travel: memory, executor, database, kafka, rabbitmq, redis or nats. Defaults to database with eda-jdbc and a
 *     DataSource, and to memory otherwise.
 * @param group Consumer group, whose instances get each event once between them. Defaults to spring.application.name.
 * @param formerGroups Groups whose progress this application takes over, as after a change of its name.
 * @param start Where the application's group begins if it is new: earliest, the default, or latest.
 * @param namespace Applications on one database or broker hear each other's events only if they have the same namespace.
 * @param concurrency How many keys each listener handles at once on each instance.
 * @param timeout How long one attempt of a listener may take, with its unit.
 * @param retries Retries after the first attempt. Defaults to 60 with a database, 0 on memory, and 3 otherwise.
 * @param retryDelay Base delay between attempts, with its unit.
 * @param backoff How the delay grows from one retry to the next.
 * @param maxRetryDelay Longest delay that exponential backoff reaches, with its unit.
 * @param nonRetryableExceptions Exceptions that make a dead letter at once, as do their subclasses and what they cause.
 * @param serializationFormat Format in which events are written: json or cloudevents. Both are always read.
 * @param createDestinations Whether to create missing topics, queues and streams on a broker.
 * @param leaveBacklogOn Providers on which events may be left unhandled when a destination moves to another.
 * @param maxEventSize Largest serialized event that publish accepts. Defaults to what the provider can carry.
 * @param maxCausationDepth How many events listeners may publish in one chain, each caused by the one before. 0 sets no limit.
 * @param stalledAfter How long a group may be stuck before health names it, with its unit.
 * @param loggingContext Whether the MDC names the event and the listener during a delivery. Defaults to true, except on memory without the actuator.
 * @param shutdownTimeout How long a shutdown waits for running listeners and in-memory events, with its unit.
 * @param masterKey Key that encrypts the keys of personal data, and stored secrets: 32 bytes in Base64.
 * @param formerMasterKeys Master keys that still decrypt, during a rotation.
 */
@ConfigurationProperties("eda")
public record EdaProperties(
        @Nullable String provider,
        @Nullable String group,
        @DefaultValue List<String> formerGroups,
        EdaListener.@Nullable Start start,
        @DefaultValue("eda") String namespace,
        @DefaultValue("8") int concurrency,
        @DefaultValue("30m") String timeout,
        @Nullable Integer retries,
        @DefaultValue("1s") String retryDelay,
        @DefaultValue("linear") Backoff backoff,
        @DefaultValue("5m") String maxRetryDelay,
        @DefaultValue List<Class<? extends Throwable>> nonRetryableExceptions,
        @DefaultValue("json") String serializationFormat,
        @DefaultValue("true") boolean createDestinations,
        @DefaultValue List<String> leaveBacklogOn,
        @Nullable DataSize maxEventSize,
        @DefaultValue("1000") int maxCausationDepth,
        @DefaultValue("5m") String stalledAfter,
        @Nullable Boolean loggingContext,
        @DefaultValue("25s") String shutdownTimeout,
        @Nullable String masterKey,
        @DefaultValue List<String> formerMasterKeys,
        @DefaultValue DeadLetterProperties deadLetters,
        @DefaultValue ExecutorProperties executor,
        @DefaultValue ConsumerProperties consumers,
        @DefaultValue CircuitBreakerProperties circuitBreaker) {

    /** A record's own would print the master key. */
    @Override
    public String toString() {
        return "EdaProperties";
    }

    /**
     * Dead letters.
     *
     * @param enabled Whether to keep dead letters. If not, on memory the listener's exception reaches the publisher.
     * @param capacity How many dead letters may be kept in memory before publish throws.
     */
    public record DeadLetterProperties(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("10000") int capacity) {}

    /**
     * The in-process providers.
     *
     * @param bean Name of the Executor bean that runs listeners. Defaults to the application's task executor.
     * @param queueCapacity How many events may wait in memory before publishers have to wait too.
     */
    public record ExecutorProperties(
            @Nullable String bean, @DefaultValue("10000") int queueCapacity) {}

    /**
     * Consuming.
     *
     * @param enabled Whether this instance runs listeners. Turn it off for an instance that only publishes.
     */
    public record ConsumerProperties(@DefaultValue("true") boolean enabled) {}

    /**
     * Pausing a failing listener, with a database.
     *
     * @param failures How many events in a row must fail their first attempt to pause a listener. 0 never pauses.
     * @param probeInterval The longest time between two tries of a paused listener, with its unit.
     */
    public record CircuitBreakerProperties(
            @DefaultValue("50") int failures,
            @DefaultValue("5s") String probeInterval) {}

    /** Under {@code eda.listeners.<id>}. */
    public record ListenerProperties(
            @Nullable Integer retries,
            @Nullable String retryDelay,
            @Nullable Backoff backoff,
            @Nullable String timeout,
            @Nullable Integer concurrency,
            @Nullable String rate,
            @Nullable String tenantRate,
            @Nullable String debounce,
            @Nullable Integer maxBatch,
            @Nullable String maxWait,
            @Nullable Boolean shareCommit) {}

    /** Under {@code eda.destinations.<name>}. */
    public record DestinationProperties(
            @Nullable String provider,
            @Nullable Integer partitions,
            @Nullable String retention,
            @Nullable String address,
            @Nullable String format,
            EdaListener.@Nullable Start start,
            @Nullable String type,
            @Nullable String typeHeader,
            @Nullable String typeField,
            @Nullable String idHeader,
            @Nullable String idField,
            @Nullable String keyHeader,
            @Nullable String keyField,
            @Nullable String payloadField,
            @Nullable List<String> schema,
            @Nullable String subjectStrategy,
            @Nullable String framing,
            @Nullable String sink) {}
}
