package dev.eda.cqrs;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Asks queries. A handler in this application is called at once. Another application's has {@code eda.cqrs.timeout} to
 * answer; the failures are {@link NoHandlerException}, {@link CqrsTimeoutException} and {@link RemoteHandlerException}.
 * Thread-safe.
 */
public interface QueryGateway {

    /**
     * The one result, if there is any.
     *
     * @throws IllegalStateException if there are several
     */
    <R> Optional<R> query(Object query, Class<R> resultType);

    <R> List<R> queryMany(Object query, Class<R> resultType);

    <R> CompletableFuture<Optional<R>> queryAsync(Object query, Class<R> resultType);

    <R> CompletableFuture<List<R>> queryManyAsync(Object query, Class<R> resultType);
}
