package dev.eda.samples.snippets.parcels;

import dev.eda.NotRetryable;

final class PickupRefusedException extends RuntimeException implements NotRetryable {

    private static final long serialVersionUID = 1;

    PickupRefusedException(int status) {
        super("The carrier has refused the pickup with " + status);
    }
}
