package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.eda.DeadLetterFilter;
import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.actuator.observe.Sampler;
import dev.eda.engine.Engine;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Storage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts what an operation would delete, by noun, so that it can be asked for knowingly. */
record Losses(Engine engine, Sampler sampler, boolean writable) {

    private static final String DEAD_LETTER = "dead letter";

    Map<String, Long> ofListener(String id) {
        Map<String, Long> counts = new LinkedHashMap<>();
        stored().ifPresent(storage -> counts.put(
                "waiting event",
                engine.consumers().groups().stream()
                        .mapToLong(group -> storage.inspection().parked().count(group, id, ParkedEvent.State.WAITING))
                        .sum()));
        counts.put(
                DEAD_LETTER, engine.deadLetters().count(DeadLetterFilter.all().listener(id)));
        return counts;
    }

    /** Of a reset to that time, or without one, of retiring the group. */
    Map<String, Long> ofGroup(String group, @Nullable Instant time) {
        Names.check("group", group);
        Map<String, Long> counts = new LinkedHashMap<>();
        if (time == null) {
            sampler.latest().groups().stream()
                    .filter(each -> each.name().equals(group))
                    .forEach(each -> counts.put("unread event", each.lag()));
            stored().ifPresent(storage ->
                    counts.put("waiting event", storage.inspection().countWaiting(group)));
            counts.put(
                    DEAD_LETTER,
                    stored().map(storage -> storage.inspection().countDead(group))
                            .orElseGet(() -> engine.providers().deadLetterTopicsOf(group).stream()
                                    .mapToLong(topic -> topic.count(DeadLetterFilter.all()))
                                    .sum()));
        }
        stored().ifPresent(storage -> counts.put(
                "receipt", storage.maintenance().countReceipts(group, requireNonNullElse(time, Instant.EPOCH))));
        return counts;
    }

    /** Whoever may erase a key would learn its number of events from the job. */
    Map<String, Long> ofKey(EdaRequest request) {
        if (!writable) {
            request.requireValues("key");
        }
        String destination = Names.check("destination", request.required("destination"));
        String key = Names.check("key", request.parameters().get("key"));
        Map<String, Long> counts = new LinkedHashMap<>();
        String tenant = Views.tenantOf(request, engine.tenants());
        DeadLetterFilter ofKey = DeadLetterFilter.all().destination(destination).key(key);
        long dead = engine.deadLetters().count(tenant == null ? ofKey.withoutTenant() : ofKey.tenant(tenant));
        stored().map(storage -> storage.maintenance().countKey(destination, TenantNames.qualify(tenant, key)))
                .ifPresent(count -> {
                    counts.put("logged event", count.logged());
                    counts.put("delayed event", count.delayed());
                    counts.put("other parked event", Math.max(0, count.parked() - dead));
                });
        counts.put(DEAD_LETTER, dead);
        return counts;
    }

    private Optional<Storage> stored() {
        return Optional.ofNullable(engine.storage());
    }
}
