package dev.eda.spi;

import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.Names;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.Assert;

/** The times of a cron expression in a zone. Its text is part of the stored format. */
public record Cron(String expression, ZoneId zone) {

    /**
     * Checks what a user has written.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public static Cron of(String expression, ZoneId zone) {
        Assert.notNull(expression, "The cron expression must not be null");
        Assert.notNull(zone, "The zone must not be null");
        String plain = Names.check(
                "cron expression", expression.strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT));
        CronExpression.parse(plain);
        return new Cron(plain, zone);
    }

    /** Reads what {@link #toString()} returns. */
    public static Cron parse(String text) {
        int space = text.indexOf(' ');
        return new Cron(text.substring(space + 1), ZoneId.of(text.substring(0, space)));
    }

    /**
     * The first time after this one, or null if there is none. An expression that matches every hour goes by the time
     * that really passes. Any other goes by the clock on the wall: an hour that is repeated counts once, and the times of
     * one that is skipped fall together at the moment of the change. Spring would fire twice, and not at all.
     */
    public @Nullable Instant next(Instant after) {
        CronExpression times = CronExpression.parse(expression);
        ZoneRules rules = zone.getRules();
        LocalDateTime local = times.next(LocalDateTime.ofInstant(after, zone));
        if (local != null && matchesEveryHour(times, local)) {
            return nextInRealTime(times, rules, after);
        }
        for (; local != null; local = times.next(local)) {
            ZoneOffsetTransition change = rules.getTransition(local);
            Instant time = change != null && change.isGap()
                    ? change.getInstant()
                    : local.atZone(zone).toInstant();
            if (time.isAfter(after)) {
                return time;
            }
        }
        return null;
    }

    private static boolean matchesEveryHour(CronExpression times, LocalDateTime match) {
        return IntStream.range(0, 24)
                .mapToObj(match::withHour)
                .allMatch(time -> time.equals(times.next(time.minusSeconds(1))));
    }

    private static @Nullable Instant nextInRealTime(CronExpression times, ZoneRules rules, Instant after) {
        OffsetDateTime next = times.next(after.atOffset(rules.getOffset(after.plusNanos(1))));
        ZoneOffsetTransition change = rules.nextTransition(after.plusNanos(1));
        if (next == null) {
            return null;
        }
        return change == null || next.toInstant().isBefore(change.getInstant())
                ? next.toInstant()
                : nextInRealTime(times, rules, change.getInstant().minusNanos(1));
    }

    /** The event for one of the times. It starts a chain of its own. */
    public static EventEnvelope eventAt(EventEnvelope template, Instant time) {
        String id = template.newBuilder().timestamp(time).build().eventId();
        return template.toBuilder()
                .eventId(id)
                .timestamp(time)
                .deliverAt(null)
                .header(EventHeaders.CORRELATION_ID, id)
                .header(EventHeaders.CAUSATION_ID, id)
                .build();
    }

    @Override
    public String toString() {
        return zone.getId() + " " + expression;
    }
}
