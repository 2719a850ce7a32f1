package dev.eda.cqrs.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventEnvelope;
import dev.eda.codec.Payloads;
import dev.eda.cqrs.CqrsTimeoutException;
import dev.eda.cqrs.QueryGateway;
import dev.eda.cqrs.channel.Channels;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.util.Assert;

/** Asks queries. */
public record Queries(Dispatcher dispatcher, Payloads payloads) implements QueryGateway {

    /** On a query: the class as which its results are going to be read. */
    static final String RESULT_CLASS = "x-result-class";

    @Override
    public <R> Optional<R> query(Object query, Class<R> resultType) {
        return single(queryMany(query, resultType));
    }

    @Override
    public <R> List<R> queryMany(Object query, Class<R> resultType) {
        return dispatcher.send(
                Channels.QUERIES,
                query,
                Map.of(),
                envelope -> local(envelope, resultType),
                envelope -> results(envelope, Requests.await(ask(envelope, resultType)), resultType));
    }

    @Override
    public <R> CompletableFuture<Optional<R>> queryAsync(Object query, Class<R> resultType) {
        return queryManyAsync(query, resultType).thenApply(Queries::single);
    }

    /** It completes on another thread than the bus's, which the caller's own steps would hold up. */
    @Override
    public <R> CompletableFuture<List<R>> queryManyAsync(Object query, Class<R> resultType) {
        try {
            return dispatcher.send(
                    Channels.QUERIES,
                    query,
                    Map.of(),
                    envelope -> CompletableFuture.completedFuture(local(envelope, resultType)),
                    envelope -> ask(envelope, resultType)
                            .handleAsync(
                                    (reply, timedOut) -> results(envelope, Optional.ofNullable(reply), resultType)));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** A result of another class is converted as it would be on the bus. */
    private <R> List<R> local(EventEnvelope query, Class<R> resultType) {
        return dispatcher.call(query).stream()
                .map(result -> resultType.isInstance(result)
                        ? resultType.cast(result)
                        : payloads.read(payloads.write(result, false), resultType))
                .toList();
    }

    private CompletableFuture<Reply> ask(EventEnvelope query, Class<?> resultType) {
        dispatcher.requireHandler(query, dispatcher.timeout());
        return dispatcher
                .requests()
                .query(query.withHeaders(Map.of(RESULT_CLASS, resultType.getName())), dispatcher.timeout());
    }

    private <R> List<R> results(EventEnvelope query, Optional<Reply> reply, Class<R> resultType) {
        return reply
                .orElseThrow(() -> new CqrsTimeoutException("The query '" + query.eventType()
                        + "' had no answer within " + dispatcher.timeout().toMillis() + " ms"))
                .resultsOrThrow()
                .stream()
                .map(json -> payloads.read(json.getBytes(UTF_8), resultType))
                .toList();
    }

    private static <R> Optional<R> single(List<R> results) {
        Assert.state(results.size() <= 1, () -> "The query has " + results.size() + " results. Use queryMany.");
        return results.stream().findFirst();
    }
}
