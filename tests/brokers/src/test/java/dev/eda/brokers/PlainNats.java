package dev.eda.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.eda.testbed.NatsServer;
import io.nats.client.Connection;
import io.nats.client.JetStreamManagement;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.MessageInfo;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A foreign stream has the name of its one subject. */
final class PlainNats implements PlainClient {

    final JetStreamManagement streams;
    private final Connection connection;

    PlainNats(NatsServer server) {
        connection = assertDoesNotThrow(() -> Nats.connect(Options.builder()
                .server(server.properties().get("eda.nats.url"))
                .userInfo(NatsServer.USER, server.password())
                .build()));
        streams = assertDoesNotThrow(() -> connection.jetStreamManagement());
    }

    @Override
    public void createForeign(String address) {
        assertDoesNotThrow(() -> streams.addStream(
                StreamConfiguration.builder().name(address).subjects(address).build()));
    }

    @Override
    public void deleteForeign(String address) {
        assertDoesNotThrow(() -> streams.deleteStream(address));
    }

    @Override
    public boolean foreignExists(String address) {
        return !assertDoesNotThrow(() -> streams.getStreamNames(address)).isEmpty();
    }

    @Override
    public void writeForeign(String address, Plain message) {
        Headers headers = new Headers();
        message.headers()
                .forEach((name, value) -> headers.put(
                        name.contains(":") ? word(name) : name, value.matches("[ -~]*") ? value : word(value)));
        if (message.key() != null) {
            headers.put("eda-key", message.key().matches("[ -~]*") ? message.key() : word(message.key()));
        }
        assertDoesNotThrow(() -> streams.jetStream()
                .publish(
                        address, headers, requireNonNullElse(message.body(), "").getBytes(UTF_8)));
    }

    private static String word(String text) {
        return "=?UTF-8?B?" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)) + "?=";
    }

    private static String text(String header) {
        return header.startsWith("=?")
                ? new String(Base64.getDecoder().decode(header.substring(10, header.length() - 2)), UTF_8)
                : header;
    }

    @Override
    public void writeForeignGzip(String address, byte[] body) {
        assertDoesNotThrow(
                () -> streams.jetStream().publish(address, new Headers().put("content-encoding", "gzip"), body));
    }

    @Override
    public List<Plain> readForeign(String stream) {
        long last = assertDoesNotThrow(() -> streams.getStreamInfo(stream))
                .getStreamState()
                .getLastSequence();
        return LongStream.rangeClosed(1, last)
                .mapToObj(sequence -> plain(assertDoesNotThrow(() -> streams.getMessage(stream, sequence))))
                .toList();
    }

    private static Plain plain(MessageInfo message) {
        Map<String, String> headers = new HashMap<>();
        message.getHeaders().forEach((name, values) -> headers.put(text(name), text(values.get(0))));
        return new Plain(
                headers.get("eda-key"),
                headers,
                message.getData() == null || message.getData().length == 0
                        ? null
                        : new String(message.getData(), UTF_8));
    }

    @Override
    public void write(String namespace, String destination, Plain message) {
        writeForeign(namespace + "." + destination + ".0", message);
    }

    @Override
    public Supplier<List<Plain>> subscribe(String namespace, String destination) {
        return () -> readForeign(namespace + "~" + destination + "~0");
    }

    @Override
    public void close() {
        assertDoesNotThrow(connection::close);
    }
}
