package dev.eda.listener;

import dev.eda.EdaConfigurationException;
import dev.eda.spi.FlowControl;
import dev.eda.spi.Listener;
import dev.eda.spi.Rate;
import dev.eda.spi.ReservedDestinations;
import dev.eda.spi.Subscriber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Reads and checks a listener's limits, the same way in annotations and properties. */
public final class FlowControls {

    private static final int LARGEST_BATCH = 10_000;

    private static final Pattern RATE = Pattern.compile(
            "(\\d+(?:\\.\\d+)?)(?:/|per)(\\d*)(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)");

    private FlowControls() {}

    /**
     * Reads the values as they were written. Null or empty text stands for the default.
     *
     * @throws IllegalArgumentException with the remedy as its message
     */
    public static FlowControl read(
            @Nullable String timeout,
            @Nullable Integer concurrency,
            @Nullable String rate,
            @Nullable String tenantRate,
            @Nullable String debounce,
            @Nullable Integer maxBatch,
            @Nullable String maxWait,
            @Nullable Boolean shareCommit) {
        Assert.isTrue(concurrency == null || concurrency >= 1, "Set concurrency to 1 or more");
        Assert.isTrue(
                maxBatch == null || (maxBatch >= 1 && maxBatch <= LARGEST_BATCH),
                "Set maxBatch to between 1 and " + LARGEST_BATCH);
        return new FlowControl(
                positive("timeout", timeout),
                concurrency,
                StringUtils.hasText(rate) ? rate("rate", rate) : null,
                StringUtils.hasText(tenantRate) ? rate("tenantRate", tenantRate) : null,
                positive("debounce", debounce),
                maxBatch,
                StringUtils.hasText(maxWait) ? bounded("maxWait", maxWait) : null,
                shareCommit);
    }

    private static @Nullable Duration positive(String name, @Nullable String text) {
        Duration duration = StringUtils.hasText(text) ? bounded(name, text) : null;
        Assert.isTrue(duration == null || duration.toMillis() > 0, () -> "Set " + name + " to 1ms or more");
        return duration;
    }

    private static Duration bounded(String name, String text) {
        Duration duration = Durations.parse(name, text);
        Assert.isTrue(duration.toDays() <= 3650, () -> "Set " + name + " to ten years or less");
        return duration;
    }

    private static Rate rate(String name, String text) {
        Matcher parts = RATE.matcher(StringUtils.trimAllWhitespace(text).toLowerCase(Locale.ROOT));
        Assert.isTrue(
                parts.matches(), "Write " + name + " as a number of attempts in a time, such as 10/s, 600/m or 100/5m");
        String unit = parts.group(3).equals("ms") ? "ms" : parts.group(3).substring(0, 1);
        Duration per = bounded("the time of the rate", (parts.group(2).isEmpty() ? "1" : parts.group(2)) + unit);
        double count = Double.parseDouble(parts.group(1));
        double intervalMicros = (double) TimeUnit.MICROSECONDS.convert(per) / count;
        Assert.isTrue(count > 0 && intervalMicros >= 1, "Set " + name + " to more than 0, and to at most 1000000/s");
        Assert.isTrue(
                intervalMicros <= TimeUnit.DAYS.toMicros(3650),
                "Set " + name + " to at least one attempt in ten years");
        return new Rate((long) Math.ceil(intervalMicros));
    }

    /** Returns the subscriber with the given limits laid over its listeners' own. */
    static Subscriber apply(Subscriber subscriber, Function<String, FlowControl> configured) {
        Map<String, FlowControl> byId = new HashMap<>();
        List<Listener> listeners = new ArrayList<>();
        for (Listener listener : subscriber.listeners()) {
            FlowControl flow =
                    configured.apply(listener.id()).or(listener.options().flow());
            refuse(listener, conflictIn(flow, listener, byId.computeIfAbsent(listener.id(), unused -> flow)));
            listeners.add(new Listener(
                    listener.id(),
                    listener.aliases(),
                    listener.selectors(),
                    listener.renamedTypes(),
                    listener.options().with(flow),
                    listener.handler()));
        }
        return new Subscriber(subscriber.id(), List.copyOf(listeners), subscriber.lasting());
    }

    /** A {@link ListenerHost} calls its listeners itself, so of all limits only the time-out reaches them. */
    static void checkHosted(Listener listener) {
        FlowControl flow = listener.options().flow();
        if (flow.delays() || flow.maxBatch() != null || flow.sharesCommit()) {
            refuse(
                    listener,
                    "A projector reads the event store in order, at its own pace. Remove concurrency, rate, tenantRate, debounce, maxBatch, maxWait and shareCommit.");
        }
    }

    private static void refuse(Listener listener, @Nullable String remedy) {
        if (remedy != null) {
            throw new EdaConfigurationException(
                    "The limits of the listener '" + listener.id() + "' can't be used.", remedy);
        }
    }

    private static @Nullable String conflictIn(FlowControl flow, Listener listener, FlowControl ofOverload) {
        Listener.Options options = listener.options();
        if (flow.debounce() != null && takesReservedMessages(listener)) {
            return "Remove debounce: it skips messages, and this listener has to get every one.";
        }
        String ofSharing = flow.sharesCommit() ? conflictInSharing(flow, listener) : null;
        if (ofSharing != null) {
            return ofSharing;
        }
        if (!options.batch() && ((flow.maxBatch() != null && !flow.sharesCommit()) || flow.maxWait() != null)) {
            return "Remove maxBatch and maxWait, or have the method take a List of events.";
        }
        if (flow.debounce() != null && options.batch()) {
            return "A debounced listener gets only a key's newest event. Remove debounce, or have the method take one event.";
        }
        if (flow.debounce() != null && !options.ordered()) {
            return "A key's newest event can only be found in its order. Remove debounce, or ordered = false.";
        }
        if (!Objects.equals(flow.concurrency(), ofOverload.concurrency())
                || !Objects.equals(flow.rate(), ofOverload.rate())
                || !Objects.equals(flow.tenantRate(), ofOverload.tenantRate())
                || !Objects.equals(flow.debounce(), ofOverload.debounce())) {
            return "Methods that share an id share its concurrency, rates and debounce. Make them agree, or give each an id.";
        }
        return null;
    }

    private static @Nullable String conflictInSharing(FlowControl flow, Listener listener) {
        if (!listener.isTransactional()) {
            return "Only a @Transactional method that writes has a commit to share. Make it one, or remove shareCommit.";
        }
        if (listener.options().batch()) {
            return "A List of events already commits together. Remove shareCommit.";
        }
        if (takesReservedMessages(listener)) {
            return "Remove shareCommit: each of this listener's messages needs a commit of its own.";
        }
        if (flow.rate() != null || flow.tenantRate() != null || flow.debounce() != null || flow.maxWait() != null) {
            return "Only events that are ready at the same moment share a commit. Remove shareCommit, or rate, tenantRate, debounce and maxWait.";
        }
        return null;
    }

    private static boolean takesReservedMessages(Listener listener) {
        return listener.selectors().stream()
                .flatMap(selector -> selector.destinations().stream())
                .anyMatch(ReservedDestinations::contains);
    }
}
