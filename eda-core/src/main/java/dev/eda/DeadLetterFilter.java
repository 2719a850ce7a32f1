package dev.eda;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Selects dead letters. Start with {@link #all()}; each call returns a narrower copy. Text is compared exactly.
 *
 * @param listenerId the listener that failed
 * @param eventType the event's type
 * @param destination the event's destination
 * @param key the event's partition key
 * @param headers headers that the event must have
 * @param exceptionClass the name of the last exception's class
 * @param from the earliest time of failure, included
 * @param until the latest time of failure, excluded
 * @param tenant the event's tenant; empty for the events that have none
 */
public record DeadLetterFilter(
        @Nullable String listenerId,
        @Nullable String eventType,
        @Nullable String destination,
        @Nullable String key,
        Map<String, String> headers,
        @Nullable String exceptionClass,
        @Nullable Instant from,
        @Nullable Instant until,
        @Nullable String tenant) {

    public DeadLetterFilter {
        headers = Map.copyOf(headers);
    }

    public static DeadLetterFilter all() {
        return new DeadLetterFilter(null, null, null, null, Map.of(), null, null, null, null);
    }

    // A null argument would widen the filter unnoticed, and then a discard would drop too much.

    public DeadLetterFilter listener(String id) {
        return new DeadLetterFilter(
                requireNonNull(id, "id"), eventType, destination, key, headers, exceptionClass, from, until, tenant);
    }

    public DeadLetterFilter type(String type) {
        return new DeadLetterFilter(
                listenerId,
                requireNonNull(type, "type"),
                destination,
                key,
                headers,
                exceptionClass,
                from,
                until,
                tenant);
    }

    public DeadLetterFilter destination(String name) {
        return new DeadLetterFilter(
                listenerId, eventType, requireNonNull(name, "name"), key, headers, exceptionClass, from, until, tenant);
    }

    public DeadLetterFilter key(String value) {
        return new DeadLetterFilter(
                listenerId,
                eventType,
                destination,
                requireNonNull(value, "value"),
                headers,
                exceptionClass,
                from,
                until,
                tenant);
    }

    public DeadLetterFilter header(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value);
        return new DeadLetterFilter(listenerId, eventType, destination, key, more, exceptionClass, from, until, tenant);
    }

    public DeadLetterFilter exception(Class<? extends Throwable> type) {
        return exception(type.getName());
    }

    public DeadLetterFilter exception(String name) {
        return new DeadLetterFilter(
                listenerId, eventType, destination, key, headers, requireNonNull(name, "name"), from, until, tenant);
    }

    public DeadLetterFilter failedFrom(Instant time) {
        return new DeadLetterFilter(
                listenerId,
                eventType,
                destination,
                key,
                headers,
                exceptionClass,
                requireNonNull(time, "time"),
                until,
                tenant);
    }

    public DeadLetterFilter failedBefore(Instant time) {
        return new DeadLetterFilter(
                listenerId,
                eventType,
                destination,
                key,
                headers,
                exceptionClass,
                from,
                requireNonNull(time, "time"),
                tenant);
    }

    /** A thread that is in a tenant only ever sees that tenant's dead letters, and needn't say so. */
    public DeadLetterFilter tenant(String name) {
        return withTenant(Names.checkTenant(name));
    }

    public DeadLetterFilter withoutTenant() {
        return withTenant("");
    }

    private DeadLetterFilter withTenant(String name) {
        return new DeadLetterFilter(
                listenerId, eventType, destination, key, headers, exceptionClass, from, until, name);
    }

    public boolean matches(DeadLetterEntry entry) {
        EventEnvelope event = entry.envelope();
        MessageKey eventKey = event.key();
        return allows(listenerId, entry.listenerId())
                && allows(eventType, event.eventType())
                && allows(destination, event.destination())
                && allows(tenant, requireNonNullElse(event.tenant(), ""))
                && allows(key, eventKey == null ? null : eventKey.partitionKey())
                && allows(exceptionClass, entry.exceptionClass())
                && event.headers().entrySet().containsAll(headers.entrySet())
                && (from == null || !entry.failedAt().isBefore(from))
                && (until == null || entry.failedAt().isBefore(until));
    }

    private static boolean allows(@Nullable String wanted, @Nullable String actual) {
        return wanted == null || wanted.equals(actual);
    }
}
