package dev.eda.webhooks.outgoing.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.workers.Loop;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** Posts a request, within limits on its time and on the reply's size. It follows no redirect and keeps no cookie. Thread-safe. */
public final class WebhookClient implements AutoCloseable {
    private static final int SHOWN_CHARACTERS = 1_000;
    private static final int SHORTEST_SECRET = 8;
    private static final Pattern SIGNS = Pattern.compile("%\\p{XDigit}{2}|[^\\w-]");

    /** A reply up to this size is read to its end, so that its connection can be used again. */
    private static final int MAX_REPLY_BYTES = 16 << 10;

    private static final TimeValue MAX_IDLE = TimeValue.ofSeconds(30);

    private final Workers workers;
    private final Duration timeout;
    private final List<PoolingHttpClientConnectionManager> pools = new ArrayList<>();
    private final CloseableHttpClient secure;
    private final CloseableHttpClient plain;
    private final Map<HttpPost, Stopwatch> running = new ConcurrentHashMap<>();
    private final Loop deadlines;

    public WebhookClient(Networks networks, Duration timeout, int concurrency, Workers workers) {
        this.workers = workers;
        this.timeout = timeout;
        // A resolver isn't told the scheme, so each scheme has a client.
        this.secure = client(new FilteringResolver(this::lookUp, networks, true), concurrency);
        this.plain = client(new FilteringResolver(this::lookUp, networks, false), concurrency);
        this.deadlines = workers.loop("eda-webhook-deadlines", this::cancelOverdue);
    }

    private CloseableHttpClient client(FilteringResolver resolver, int concurrency) {
        PoolingHttpClientConnectionManager pool = PoolingHttpClientConnectionManagerBuilder.create()
                .setDnsResolver(resolver)
                .setTlsSocketStrategy(DefaultClientTlsStrategy.createSystemDefault())
                .setMaxConnTotal(2 * concurrency)
                .setMaxConnPerRoute(concurrency)
                .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                        .http1Config(Http1Config.custom()
                                .setMaxLineLength(16 << 10)
                                .setMaxHeaderCount(100)
                                .build())
                        .build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        // One address that doesn't answer leaves time for the next.
                        .setConnectTimeout(Timeout.of(timeout.dividedBy(2)))
                        .setSocketTimeout(Timeout.of(timeout))
                        .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                        .setTimeToLive(TimeValue.ofMinutes(5))
                        .build())
                .build();
        pools.add(pool);
        return HttpClients.createMinimal(pool);
    }

    /** A look-up can't be cancelled, so another thread makes it. */
    private InetAddress[] lookUp(String host) throws UnknownHostException {
        FutureTask<InetAddress[]> lookup = new FutureTask<>(() -> InetAddress.getAllByName(host));
        workers.executor("eda-webhook-dns-").execute(lookup);
        try {
            return lookup.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnknownHostException(host);
        } catch (ExecutionException | TimeoutException e) {
            throw new UnknownHostException(host);
        }
    }

    /** Where the reply quotes the URL's path or query, or one of the given header values, that is hidden. */
    public Reply post(WebhookRequest request, Collection<String> secretHeaders) {
        deadlines.start();
        HttpPost post = new HttpPost(request.url());
        request.headers().forEach((name, values) -> post.addHeader(name, values.get(0)));
        post.setEntity(new ByteArrayEntity(request.body(), null));
        running.put(post, workers.stopwatch());
        try {
            return read(
                    post,
                    (request.url().startsWith("https:") ? secure : plain)
                            .executeOpen(new HttpHost(post.getScheme(), post.getAuthority()), post, null),
                    secretHeaders);
        } catch (IOException | RuntimeException e) {
            // A cancelled request or a malformed reply can end in an unchecked exception too.
            return Reply.none(post.isCancelled() ? describe(new InterruptedIOException()) : describe(e));
        } finally {
            running.remove(post);
        }
    }

    /** The status decides, whatever becomes of the body. */
    private static Reply read(HttpPost post, ClassicHttpResponse response, Collection<String> secretHeaders) {
        HttpEntity entity = response.getEntity();
        byte[] body = new byte[0];
        try (response) {
            body = entity == null ? body : entity.getContent().readNBytes(MAX_REPLY_BYTES);
            if (body.length == MAX_REPLY_BYTES) {
                // Closing would read all the rest.
                post.cancel();
            }
        } catch (IOException | RuntimeException cutOff) {
            post.cancel();
        }
        Stream<String> secrets = Stream.concat(Stream.of(post.getPath()), secretHeaders.stream());
        String text =
                body.length == 0 ? "" : hide(secrets, new String(body, UTF_8)).replace('\0', '\uFFFD');
        int end = Math.min(text.length(), SHOWN_CHARACTERS);
        Header retryAfter = response.getFirstHeader("Retry-After");
        return new Reply(
                response.getCode(),
                text.substring(0, end > 0 && Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end),
                retryAfter == null ? null : retryAfter.getValue(),
                null);
    }

    /**
     * It also hides each run of letters and digits by itself, since a reply may quote only the token, or escape the signs
     * around it. The longest go first, because hiding a part of one would leave its rest unrecognized.
     */
    private static String hide(Stream<String> secrets, String text) {
        return secrets.flatMap(secret -> Stream.of(secret.split(" ")))
                .flatMap(word -> Stream.concat(Stream.of(word), SIGNS.splitAsStream(word)))
                .filter(word -> word.length() >= SHORTEST_SECRET)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(text, (rest, word) -> rest.replace(word, "******"));
    }

    /** An exception's own message may name an internal address. */
    private static String describe(Exception failure) {
        if (failure instanceof FilteringResolver.RefusedException) {
            return requireNonNull(failure.getMessage());
        }
        if (failure instanceof UnknownHostException) {
            return "The host is unknown";
        }
        if (failure instanceof InterruptedIOException) {
            return "There was no reply in time";
        }
        if (failure instanceof SSLException) {
            return "TLS failed. Check the endpoint's certificate.";
        }
        return failure instanceof ConnectException
                ? "The connection was refused"
                : "The request failed with " + failure.getClass().getSimpleName();
    }

    /** A socket's own time-out would let a reply trickle in for ever. */
    private Duration cancelOverdue() {
        Duration next = Collections.min(List.of(timeout, MAX_IDLE.toDuration()));
        for (Map.Entry<HttpPost, Stopwatch> request : running.entrySet()) {
            Duration left = timeout.minus(request.getValue().elapsed());
            if (left.toMillis() <= 0) {
                request.getKey().cancel();
            } else if (left.compareTo(next) < 0) {
                next = left;
            }
        }
        pools.forEach(pool -> pool.closeIdle(MAX_IDLE));
        return next;
    }

    @Override
    public void close() {
        deadlines.requestStop();
        pools.forEach(pool -> pool.close(CloseMode.IMMEDIATE));
    }
}
