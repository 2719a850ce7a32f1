package dev.eda.webhooks.outgoing.operate;

import static java.util.Objects.requireNonNull;

import dev.eda.webhooks.outgoing.WebhookAttempt;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.send.Sender;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The meters. None is tagged by endpoint or tenant, of which there may be any number. */
public final class OutgoingMeters implements Sender.Observer {
    private final Map<WebhookAttempt.Outcome, Timer> timers = new EnumMap<>(WebhookAttempt.Outcome.class);

    public OutgoingMeters(MeterRegistry registry, Directory directory) {
        for (WebhookAttempt.Outcome outcome : WebhookAttempt.Outcome.values()) {
            timers.put(
                    outcome,
                    Timer.builder("eda.webhooks.outgoing.attempts")
                            .description("Attempts to deliver a webhook")
                            .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
                            .register(registry));
        }
        for (String state : List.of("working", "failing", "disabled")) {
            Gauge.builder(
                            "eda.webhooks.outgoing.endpoints",
                            () -> directory.all().stream()
                                    .filter(endpoint -> stateOf(endpoint).equals(state))
                                    .count())
                    .description("The endpoints that webhooks are sent to")
                    .tag("state", state)
                    .register(registry);
        }
    }

    private static String stateOf(Endpoint endpoint) {
        return !endpoint.isEnabled() ? "disabled" : endpoint.stored().failingSince() != null ? "failing" : "working";
    }

    @Override
    public void attempted(WebhookAttempt attempt) {
        requireNonNull(timers.get(attempt.outcome())).record(attempt.duration());
    }
}
