package dev.eda;

/** A bean that sees each event inside {@code publish}, on the caller's thread. Several run in {@code @Order}. */
@FunctionalInterface
public interface PublishInterceptor {

    /** Returns the envelope to publish. Throwing refuses the event, and the caller gets the exception. */
    EventEnvelope intercept(EventEnvelope envelope);
}
