package dev.eda.privacy;

import dev.eda.KeyUnavailableException;

/** The key isn't this application's to have, as opposed to being out of reach. */
final class UnknownKeyException extends KeyUnavailableException {

    private static final long serialVersionUID = 1;

    UnknownKeyException(String reason) {
        super(reason, null);
    }
}
