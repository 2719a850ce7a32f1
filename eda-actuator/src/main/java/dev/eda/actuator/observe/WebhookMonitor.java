package dev.eda.actuator.observe;

import org.jspecify.annotations.Nullable;

/** A bean that is told how each incoming webhook was answered. It runs on the request's thread, and must be quick. */
public interface WebhookMonitor {

    /**
     * A webhook has been answered.
     *
     * @param provider its id, or {@code (unknown)} if none of that id is configured
     * @param outcome one of a few words
     * @param reason why it was refused, without any text of the request but an unknown provider's id
     */
    void webhook(String provider, String outcome, @Nullable String reason);
}
