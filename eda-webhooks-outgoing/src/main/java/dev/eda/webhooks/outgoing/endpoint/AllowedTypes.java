package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.spi.EventPattern;
import java.util.List;
import org.springframework.util.Assert;

/** The event types that may leave the application at all. EDA's own never do. */
public record AllowedTypes(List<EventPattern> patterns) {
    private static final int MAX_PATTERNS = 100;

    public boolean allows(String type) {
        return !type.startsWith("eda.") && matchesAny(patterns, type);
    }

    static boolean matchesAny(List<EventPattern> patterns, String type) {
        for (EventPattern pattern : patterns) {
            if (pattern.matches(type)) {
                return true;
            }
        }
        return false;
    }

    /** Returns an endpoint's patterns as they are stored, if each can match something. */
    List<String> check(List<String> given) {
        Assert.isTrue(!given.isEmpty(), "An endpoint needs at least one event type");
        Assert.isTrue(given.size() <= MAX_PATTERNS, "An endpoint may have at most " + MAX_PATTERNS + " event types");
        List<EventPattern> wanted = given.stream().map(EventPattern::of).toList();
        for (EventPattern pattern : wanted) {
            Assert.isTrue(
                    patterns.stream().anyMatch(pattern::overlaps),
                    () -> "No event that can be subscribed to matches '" + pattern + "'. The types are " + patterns
                            + ".");
        }
        return wanted.stream().map(EventPattern::toString).distinct().toList();
    }
}
