package dev.eda.webhooks.intake;

import org.springframework.http.HttpStatus;

/** Ends a delivery with a problem. Its message goes to the sender and the log, and so never quotes the request. */
public final class Refusal extends RuntimeException {

    public enum Code {
        PAYLOAD_INVALID(HttpStatus.BAD_REQUEST),
        SIGNATURE_INVALID(HttpStatus.UNAUTHORIZED),
        TIMESTAMP_OUT_OF_TOLERANCE(HttpStatus.UNAUTHORIZED),
        VERIFY_TOKEN_INVALID(HttpStatus.FORBIDDEN),
        PROVIDER_NOT_FOUND(HttpStatus.NOT_FOUND),
        METHOD_NOT_ALLOWED(HttpStatus.METHOD_NOT_ALLOWED),
        BODY_TIMEOUT(HttpStatus.REQUEST_TIMEOUT),
        PAYLOAD_TOO_LARGE(HttpStatus.CONTENT_TOO_LARGE),
        PUBLISH_FAILED(HttpStatus.SERVICE_UNAVAILABLE),
        BUSY(HttpStatus.SERVICE_UNAVAILABLE);

        final HttpStatus status;

        Code(HttpStatus status) {
            this.status = status;
        }
    }

    private final Code code;

    public Refusal(Code code, String detail) {
        // Anyone can cause one, so it costs no stack trace.
        super(detail, null, false, false);
        this.code = code;
    }

    Code code() {
        return code;
    }
}
