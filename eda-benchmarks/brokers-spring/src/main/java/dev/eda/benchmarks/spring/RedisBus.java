package dev.eda.benchmarks.spring;

import dev.eda.benchmarks.brokers.Clients;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.OrderPlaced;
import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** Lettuce, on one connection for all threads, whose commands the server can then sync together. */
final class RedisBus implements Bus, AutoCloseable {

    static final String FIELD = "body";

    private final RedisClient client = Clients.redis();
    private final StatefulRedisConnection<String, String> connection = client.connect();
    private final List<String> streams;

    RedisBus(Site site) {
        this.streams = site.partitions();
        for (String stream : streams) {
            connection
                    .sync()
                    .xgroupCreate(
                            XReadArgs.StreamOffset.from(stream, "0"), Site.GROUP, XGroupCreateArgs.Builder.mkstream());
        }
    }

    @Override
    public void publish(List<OrderPlaced> events) {
        Future<?>[] sent = events.stream()
                .map(event -> connection
                        .async()
                        .xadd(
                                streams.get(Site.partitionOf(event)),
                                Map.of(FIELD, JsonMapper.shared().writeValueAsString(event))))
                .toArray(Future<?>[]::new);
        Assert.state(LettuceFutures.awaitAll(Duration.ofMinutes(1), sent), "Redis didn't confirm");
    }

    @Override
    public void close() {
        client.close();
    }
}
