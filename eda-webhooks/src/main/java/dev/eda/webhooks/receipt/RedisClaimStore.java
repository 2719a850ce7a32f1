package dev.eda.webhooks.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.bridge.ClaimStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.springframework.cache.Cache;
import org.springframework.data.redis.cache.RedisCacheWriter;

/** Receipts in a Redis cache, written beneath Spring's {@link Cache} so that Redis itself expires each one. */
final class RedisClaimStore implements ClaimStore {

    private static final byte[] CONFIRMED = "confirmed".getBytes(UTF_8);

    private final RedisCacheWriter redis;
    private final String name;

    RedisClaimStore(Cache cache) {
        this.redis = (RedisCacheWriter) cache.getNativeCache();
        this.name = cache.getName();
    }

    static boolean supports(Cache cache) {
        return cache.getNativeCache() instanceof RedisCacheWriter;
    }

    @Override
    public Outcome claim(String key, Duration lease) {
        byte[] mine = UUID.randomUUID().toString().getBytes(UTF_8);
        byte[] stored = redis.putIfAbsent(name, bytes(key), mine, lease);
        // The writer also returns null if the value that refused ours was gone a moment later.
        if (stored == null) {
            stored = redis.get(name, bytes(key));
        }
        if (Arrays.equals(stored, mine)) {
            return Outcome.CLAIMED;
        }
        return Arrays.equals(stored, CONFIRMED) ? Outcome.CONFIRMED : Outcome.HELD;
    }

    /** The writer's own put may return before Redis has the value, and then hides a failure. */
    @Override
    public void confirm(String key, Duration timeToLive) {
        if (redis.supportsAsyncRetrieve()) {
            redis.store(name, bytes(key), CONFIRMED, timeToLive)
                    .orTimeout(5, TimeUnit.SECONDS)
                    .join();
        } else {
            redis.put(name, bytes(key), CONFIRMED, timeToLive);
        }
    }

    @Override
    public void release(String key) {
        redis.evict(name, bytes(key));
    }

    private byte[] bytes(String key) {
        return (name + "::" + key).getBytes(UTF_8);
    }
}
