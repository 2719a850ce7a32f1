package dev.eda.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.RedisServer;
import io.lettuce.core.Range;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

final class PlainRedis implements PlainClient {

    final RedisCommands<String, String> commands;
    private final RedisClient client;

    PlainRedis(RedisServer server) {
        client = RedisClient.create(RedisURI.Builder.redis(BrokerServer.HOST, server.port())
                .withPassword(server.password().toCharArray())
                .build());
        commands = client.connect().sync();
    }

    @Override
    public void createForeign(String address) {
        commands.eval(
                "redis.call('XDEL', KEYS[1], redis.call('XADD', KEYS[1], '*', 'a', 'b'))",
                io.lettuce.core.ScriptOutputType.STATUS,
                address);
    }

    @Override
    public void deleteForeign(String address) {
        commands.del(address);
    }

    @Override
    public boolean foreignExists(String address) {
        return commands.exists(address) == 1;
    }

    @Override
    public void writeForeign(String address, Plain message) {
        Map<String, String> fields = new HashMap<>(message.headers());
        fields.put("body", requireNonNullElse(message.body(), ""));
        if (message.key() != null) {
            fields.put("eda-key", message.key());
        }
        commands.xadd(address, fields);
    }

    @Override
    public void writeForeignGzip(String address, byte[] body) {
        try (StatefulRedisConnection<String, byte[]> bytes =
                client.connect(RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE))) {
            bytes.sync().xadd(address, Map.of("content-encoding", "gzip".getBytes(UTF_8), "body", body));
        }
    }

    @Override
    public List<Plain> readForeign(String address) {
        return commands.xrange(address, Range.unbounded()).stream()
                .map(entry -> entry.getBody())
                .map(fields -> new Plain(
                        fields.get("eda-key"), fields, fields.get("body").isEmpty() ? null : fields.get("body")))
                .toList();
    }

    @Override
    public void write(String namespace, String destination, Plain message) {
        writeForeign(namespace + "." + destination + ":0", message);
    }

    @Override
    public Supplier<List<Plain>> subscribe(String namespace, String destination) {
        return () -> readForeign(namespace + "." + destination + ":0");
    }

    @Override
    public void close() {
        client.shutdown(Duration.ZERO, Duration.ofSeconds(2));
    }
}
