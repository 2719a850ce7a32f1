package dev.eda;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A key for {@link PersonalData} can't be had just now, which says nothing about whether its subject has been forgotten. A delivery
 * that meets this is put off, and spends no attempt.
 */
public class KeyUnavailableException extends RetryAfterException {

    private static final long serialVersionUID = 1;

    private final String reason;

    public KeyUnavailableException(String reason, @Nullable Throwable cause) {
        super(Duration.ofSeconds(2), cause);
        this.reason = reason;
    }

    @Override
    public String getMessage() {
        return reason;
    }
}
