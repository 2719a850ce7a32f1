package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Makes a bean method a listener. Text attributes may hold {@code ${...}} placeholders.
 *
 * <p><b>Parameters</b>, in any order: the {@link EventEnvelope}, the payload as a class of yours or as a {@code Map},
 * an {@link EdaHeader}, and the {@link DeliveryContext}. A method that takes a {@code List} of envelopes or payloads
 * is a batch listener; when a batch fails, its events are delivered again one by one.
 *
 * <p><b>Threads.</b> A bean gets the events of one destination and key one at a time, in order, and those of
 * different keys at once, so it must be thread-safe. The exception is {@code memory} outside a transaction, where
 * threads that publish at once also run their listeners at once, whatever the key.
 * A returned {@code Future} or {@code CompletionStage} is awaited.
 * {@code @Async} methods and reactive return types stop the application from starting.
 *
 * <p><b>Failure.</b> Delivery is at least once. When the method throws, it alone is retried; after the last retry
 * the event becomes a dead letter. A {@code @Transactional} method rolls back on any throwable, and with a database
 * its effect happens exactly once.
 */
@Documented
@Reflective(ListenerReflectiveProcessor.class)
@Repeatable(EdaListener.Repeated.class)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface EdaListener {

    /**
     * Case-sensitive {@code fnmatch} patterns over event types: {@code *} (which crosses dots), {@code ?}, {@code
     * [a-z]}, {@code [!x]} and backslash escapes. By default, the type of the {@link EdaEvent} parameter, or of each
     * member if it is sealed.
     */
    String[] value() default {};

    /** The destinations to hear. By default all of them, later ones too. */
    String[] destinations() default {};

    /** Among the listeners of one event, lower values run first. */
    int order() default 0;

    /** The name under which retries, receipts and dead letters are stored. By default {@code beanName.methodName}. */
    String id() default "";

    /** Ids that this listener had before. It takes over what is stored under them. */
    String[] aliases() default {};

    /**
     * A SpEL expression that must be true for the method to be called. It reads the envelope ({@code eventType},
     * {@code headers['x']}, {@code payload.total}), the typed payload as {@code #event}, and beans as {@code @name}.
     */
    String condition() default "";

    /** When false, this listener's failures hold no later events, and it doesn't wait behind its bean's. */
    boolean ordered() default true;

    /** A consumer group of its own, which advances apart from the application's. It needs a {@link #start()}. */
    String group() default "";

    /** Where a {@link #group()} begins to read when it is first created. */
    Start start() default Start.UNSET;

    /**
     * When true, every running instance gets every event. Nothing is stored for it: it misses what is published
     * while it is down, and its retries and dead letters are kept in memory.
     */
    boolean broadcast() default false;

    /** Retries after the first attempt. By default, {@code eda.retries}. */
    int retries() default DEFAULT_RETRIES;

    /** The base delay between attempts, with its unit, such as {@code 500ms}. By default, {@code eda.retry-delay}. */
    String retryDelay() default "";

    /**
     * How long an attempt may take, with its unit. It is then interrupted, rolled back and counted as failed. By
     * default, {@code eda.timeout}.
     */
    String timeout() default "";

    /** How many keys it handles at once on each instance. By default, {@code eda.concurrency}. */
    int concurrency() default AS_CONFIGURED;

    /**
     * How many attempts it may make, such as {@code 10/s} or {@code 600/m}. They are spread evenly, and a batch counts
     * as one. With a database the rate holds for all instances together, and otherwise for each.
     */
    String rate() default "";

    /** The same for each {@linkplain TenantContext tenant}. A tenant that has used up its rate holds up no other. */
    String tenantRate() default "";

    /**
     * Runs it once, with a key's newest event, after that key has been quiet for so long. The method is then outside
     * its bean's order.
     */
    String debounce() default "";

    /** The most events in one {@code List}, or in one {@linkplain #shareCommit() shared commit}. By default 500. */
    int maxBatch() default AS_CONFIGURED;

    /** For a method that takes a {@code List}: how long events wait for a batch to fill. By default they don't. */
    String maxWait() default "";

    /**
     * Lets the events that are waiting for a {@code @Transactional} method run in one transaction, which is several times
     * as fast. The method is still called once for each event, in order. If anything fails, the transaction is rolled back
     * and its events run again one by one, so whatever the method does outside the database may happen twice.
     */
    boolean shareCommit() default false;

    /** The value of {@link #concurrency()} and {@link #maxBatch()} that stands for their default. */
    int AS_CONFIGURED = Integer.MIN_VALUE;

    /** The value of {@link #retries()} that stands for "as configured". */
    int DEFAULT_RETRIES = Integer.MIN_VALUE;

    /** Where a new group begins. */
    enum Start {
        /** No choice: only for a listener without a group of its own. */
        UNSET,
        /** At the oldest retained event. */
        EARLIEST,
        /** After the events that are there when the group is created. */
        LATEST
    }

    /** Holds several annotations on one method. The method still runs once per event. */
    @Documented
    @Reflective(ListenerReflectiveProcessor.class)
    @Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
    @Retention(RetentionPolicy.RUNTIME)
    @interface Repeated {
        EdaListener[] value();
    }
}
