package dev.eda.codec;

import dev.eda.EdaConfigurationException;
import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.Upcaster;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Brings a stored event up to date: its present type name, and the newest version that upcasters reach. */
public final class Upcasters {

    private record Step(String eventType, int fromVersion) {}

    private final Map<Step, Upcaster> steps = new HashMap<>();
    private final Payloads payloads;
    private volatile Map<Step, List<ShapeConflict>> renames = Map.of();

    public Upcasters(List<Upcaster> upcasters, Payloads payloads) {
        this.payloads = payloads;
        for (Upcaster upcaster : upcasters) {
            if (steps.put(new Step(upcaster.eventType(), upcaster.fromVersion()), upcaster) != null) {
                throw new EdaConfigurationException(
                        "Two Upcaster beans lift version " + upcaster.fromVersion() + " of '" + upcaster.eventType()
                                + "'.",
                        "Keep one for each type and version.");
            }
        }
    }

    /**
     * Returns the event as listeners should see it.
     *
     * @param presentType the event's type, or the type of which that is an alias
     * @throws EventSerializationException if an upcaster fails
     */
    public EventEnvelope lift(EventEnvelope stored, String presentType) {
        EventEnvelope event = payloads.attachTo(
                stored.eventType().equals(presentType)
                        ? stored
                        : stored.toBuilder().eventType(presentType).build());
        while (!steps.isEmpty()) {
            Upcaster step = steps.get(new Step(presentType, event.version()));
            if (step == null) {
                break;
            }
            event = apply(step, event);
        }
        if (!renames.isEmpty()) {
            refuseIfFromBeforeARename(event);
        }
        return event;
    }

    /** From now on, refuses events that were written before these renames. A reset or another sender may still bring one. */
    public void expect(List<ShapeConflict> renamed) {
        renames = renamed.stream()
                .collect(Collectors.groupingBy(conflict -> new Step(
                        conflict.eventClass().type(), conflict.eventClass().version())));
    }

    private void refuseIfFromBeforeARename(EventEnvelope event) {
        for (ShapeConflict rename : renames.getOrDefault(new Step(event.eventType(), event.version()), List.of())) {
            if (rename.misreads(event, payloads)) {
                throw new EventSerializationException(rename.problem() + " " + rename.remedy());
            }
        }
    }

    private EventEnvelope apply(Upcaster step, EventEnvelope event) {
        try {
            Map<String, Object> lifted = step.upcast(new LinkedHashMap<>(event.payload()));
            return event.toBuilder()
                    .payload(payloads.capture(lifted))
                    .version(event.version() + 1)
                    .build();
        } catch (RuntimeException e) {
            throw new EventSerializationException(
                    "The upcaster for version " + event.version() + " of '" + event.eventType() + "' failed", e);
        }
    }
}
