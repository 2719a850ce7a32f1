package dev.eda.webhooks.receipt;

import static java.util.Objects.requireNonNull;

import dev.eda.bridge.ClaimStore;
import dev.eda.bridge.Entry;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.util.ClassUtils;

/** Receipts in a Spring {@link Cache}. That API has no expiry per entry, so each value holds its own. */
public record CacheClaimStore(Cache cache, EngineClock clock) implements ClaimStore {

    private static final boolean REDIS = isPresent("org.springframework.data.redis.cache.RedisCacheWriter");
    private static final boolean CAFFEINE = isPresent("com.github.benmanes.caffeine.cache.Cache");

    public static ClaimStore of(Cache cache, EngineClock clock) {
        return REDIS && RedisClaimStore.supports(cache)
                ? new RedisClaimStore(cache)
                : new CacheClaimStore(cache, clock);
    }

    @Override
    public Outcome claim(String key, Duration lease) {
        Instant now = clock.now();
        String mine = Entry.pending(now, lease).text();
        Entry known = putIfAbsent(key, mine);
        if (known == null) {
            return Outcome.CLAIMED;
        }
        if (!known.hasExpired(now)) {
            return known.outcome();
        }
        // There is no compare-and-set either, so the right to replace this very value is claimed as a key of its own.
        String takeover = key + ":" + known.text();
        for (Entry rival = putIfAbsent(takeover, mine); rival != null; rival = putIfAbsent(takeover, mine)) {
            if (!rival.hasExpired(now)) {
                return Outcome.HELD;
            }
            takeover = key + ":" + rival.text() + ":" + takeover.length();
        }
        cache.put(key, mine);
        return Outcome.CLAIMED;
    }

    @Override
    public void confirm(String key, Duration timeToLive) {
        cache.put(key, Entry.confirmed(clock.now(), timeToLive).text());
    }

    @Override
    public void release(String key) {
        cache.evictIfPresent(key);
    }

    /** Other kinds of cache can't be listed, and rely on their own expiry. */
    @Override
    public boolean prune() {
        Object backing = cache.getNativeCache();
        Instant now = clock.now();
        if ((CAFFEINE ? Caffeine.asMap(backing) : backing) instanceof ConcurrentMap<?, ?> entries) {
            entries.values()
                    .removeIf(value ->
                            value instanceof String && Entry.parse(value).hasExpired(now));
        }
        return false;
    }

    private @Nullable Entry putIfAbsent(String key, String value) {
        Cache.ValueWrapper existing = cache.putIfAbsent(key, value);
        return existing == null ? null : Entry.parse(requireNonNull(existing.get()));
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, CacheClaimStore.class.getClassLoader());
    }

    /** Loaded only if Caffeine is there. */
    private static final class Caffeine {

        static Object asMap(Object backing) {
            return backing instanceof com.github.benmanes.caffeine.cache.Cache<?, ?> caffeine
                    ? caffeine.asMap()
                    : backing;
        }
    }
}
