package dev.eda.state.store;

import dev.eda.EventSerializer;
import dev.eda.spi.Tenants;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.Assert;

/** Opens stores in Redis. The application's instances share the store of a name, and no other application does. */
public final class RedisMessageStores {

    private final RedisConnectionFactory redis;
    private final UnaryOperator<String> scope;
    private final EventSerializer serializer;
    private final Tenants tenants;

    /** Inject the bean. The scope makes a digest of a name. */
    public RedisMessageStores(RedisConnectionFactory redis, UnaryOperator<String> scope, EventSerializer serializer) {
        this(redis, scope, serializer, Tenants.NONE);
    }

    /** The same, with stores that keep tenants apart. */
    public RedisMessageStores(
            RedisConnectionFactory redis, UnaryOperator<String> scope, EventSerializer serializer, Tenants tenants) {
        this.tenants = tenants;
        this.redis = redis;
        this.scope = scope;
        this.serializer = serializer;
    }

    /** Keeps the latest entries. */
    public MessageStore ringBuffer(String name, long maxSize) {
        return open(name, maxSize, Duration.ZERO, Indexer.NONE);
    }

    /** Keeps the latest entries, each for at most that long after it was appended. Its index values go with it. */
    public MessageStore indexed(String name, long maxSize, Duration maxAge, Indexer indexer) {
        Assert.isTrue(
                maxAge.toMillis() >= 1 && maxAge.toDays() <= 365_000,
                "A store's maximum age must be from 1 ms to 1,000 years");
        return open(name, maxSize, maxAge, indexer);
    }

    private MessageStore open(String name, long maxSize, Duration maxAge, Indexer indexer) {
        return IndexedStore.of(
                new RedisEntries(
                        redis,
                        new StoredForm(scope.apply(name), serializer),
                        MessageStores.checkedSize(maxSize),
                        maxAge),
                indexer,
                tenants);
    }
}
