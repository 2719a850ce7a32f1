package dev.eda;

import java.time.Duration;

/** The failure of an attempt that took longer than its listener's {@linkplain EdaListener#timeout() timeout}. */
public final class ListenerTimeoutException extends RuntimeException {

    private static final long serialVersionUID = 1;

    public ListenerTimeoutException(String listenerId, Duration timeout) {
        super("Listener " + listenerId + " didn't finish within " + timeout.toMillis() + " ms");
    }
}
