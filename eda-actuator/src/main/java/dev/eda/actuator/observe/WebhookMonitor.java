package dev.eda.actuator.observe;

import org.jspecify.annotations.Nullable;

/** A bean that is told how each incoming webhook was answered. It runs on the request's thread, and must be quick. */
public interface WebhookMonitor {

    /**
     * A webhook has been answered.
     *
     * @param outcome one of a few words
     * @param reason why it was refused, without any text of the request
     */
    void webhook(String provider, String outcome, @Nullable String reason);
}
