package dev.eda;

import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A bean that lifts the payload of one event type by one version. Upcasters are chained, and run on the delivery
 * thread before any listener sees the event. If one throws, the event becomes a dead letter.
 */
public interface Upcaster {

    /** The event's present type; aliases are resolved first. */
    String eventType();

    /** The version that this reads. An event that names no version is version 1. */
    int fromVersion();

    /** Returns the payload of the next version. The argument is a copy whose top level may be changed. */
    Map<String, Object> upcast(Map<String, Object> payload);

    static Upcaster of(String eventType, int fromVersion, UnaryOperator<Map<String, Object>> step) {
        record Step(String eventType, int fromVersion, UnaryOperator<Map<String, Object>> function)
                implements Upcaster {
            @Override
            public Map<String, Object> upcast(Map<String, Object> payload) {
                return function.apply(payload);
            }
        }
        return new Step(eventType, fromVersion, step);
    }
}
