package dev.eda.cqrs;

import java.util.Map;
import java.util.function.Supplier;

/** A bean that wraps sending and handling, in the order of the beans. It may refuse by throwing. */
public interface CqrsInterceptor {

    /** On the sender's thread, a saga's too. The headers can be changed before proceeding. */
    default <R> R sendCommand(Object command, Map<String, String> headers, Supplier<R> proceed) {
        return proceed.get();
    }

    /** Where the handler is, around each attempt. */
    default <R> R handleCommand(Object command, Map<String, String> headers, Supplier<R> proceed) {
        return proceed.get();
    }

    /** As {@link #sendCommand}. It has ended before a future is complete. */
    default <R> R sendQuery(Object query, Map<String, String> headers, Supplier<R> proceed) {
        return proceed.get();
    }

    default <R> R handleQuery(Object query, Map<String, String> headers, Supplier<R> proceed) {
        return proceed.get();
    }
}
