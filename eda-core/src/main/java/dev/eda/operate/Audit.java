package dev.eda.operate;

import dev.eda.DeadLetterFilter;
import dev.eda.Job;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The log of who did what. It never holds a key or a header's value. */
public final class Audit {

    private static final Log log = LogFactory.getLog("dev.eda.audit");

    private Audit() {}

    public static void asked(String who, String what) {
        log.info(oneLine(who + " asked to " + what));
    }

    static void ended(Job.Status job) {
        log.info(oneLine("The job of " + job.who() + " to " + job.description() + " is "
                + job.state().name().toLowerCase(Locale.ROOT) + ", after " + job.done() + " item(s)"
                + (job.error() == null ? "" : ": " + job.error())));
    }

    static String describe(DeadLetterFilter filter) {
        StringJoiner text = new StringJoiner(", ", "dead letters with ", "").setEmptyValue("all dead letters");
        BiConsumer<String, @Nullable Object> add = (name, value) -> {
            if (value != null) {
                text.add(name + " " + value);
            }
        };
        add.accept("listener", filter.listenerId());
        add.accept("tenant", filter.tenant());
        add.accept("exception", filter.exceptionClass());
        add.accept("type", filter.eventType());
        add.accept("destination", filter.destination());
        add.accept("one", filter.key() == null ? null : "key");
        add.accept(
                "headers", filter.headers().isEmpty() ? null : filter.headers().keySet());
        add.accept("failure from", filter.from());
        add.accept("failure before", filter.until());
        return text.toString();
    }

    private static String oneLine(String text) {
        return StringUtils.truncate(text, 2_000).replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}
