package dev.eda.state.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;

/** Entries in five keys of one cluster slot. The script describes them. */
final class RedisEntries implements Entries {

    @SuppressWarnings("unchecked") // The script returns a list of strings, and no serializer converts them.
    private static final RedisScript<List<byte[]>> SCRIPT = RedisScript.of(
            new ClassPathResource("store.lua", RedisEntries.class), (Class<List<byte[]>>) (Class<?>) List.class);

    private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();
    private final StoredForm form;
    private final List<String> keys;
    private final long maxSize;
    private final Duration maxAge;

    /** A {@code maxAge} of zero stands for none. */
    RedisEntries(RedisConnectionFactory connections, StoredForm form, long maxSize, Duration maxAge) {
        this.form = form;
        this.maxSize = maxSize;
        this.maxAge = maxAge;
        this.keys = Stream.of("head", "events", "labels", "terms", "times")
                .map(part -> "eda-store:{" + form.store() + "}:" + part)
                .toList();
        redis.setConnectionFactory(connections);
        redis.setKeySerializer(RedisSerializer.string());
        redis.setValueSerializer(RedisSerializer.byteArray());
        redis.afterPropertiesSet();
    }

    @Override
    public Head head() {
        List<byte[]> head = run("head", List.of());
        return StoredForm.head(Long.parseLong(text(head.get(0))), head.get(1));
    }

    @Override
    public Set<String> inUse(List<String> terms) {
        return form.inUse(
                terms,
                digests ->
                        run("inUse", digests).stream().map(RedisEntries::text).toList());
    }

    @Override
    public boolean apply(long counter, Change change) {
        List<Object> arguments = new ArrayList<>(List.of(
                counter,
                change.next().counter(),
                StoredForm.json(change.next().positions()),
                change.removed().size()));
        arguments.addAll(form.digests(change.removed()));
        for (Filed filed : change.added()) {
            Collections.addAll(
                    arguments,
                    filed.entry().sequence(),
                    StoredForm.json(form.labelOf(filed)),
                    form.serializer().serialize(filed.entry().event()));
        }
        return !run("apply", arguments).isEmpty();
    }

    @Override
    public Page read(String term, long afterSequence) {
        List<byte[]> found = run("read", List.of(form.digest(term), afterSequence, PAGE));
        List<MessageStoreEntry> entries = new ArrayList<>();
        for (int at = 1; at < found.size(); at += 3) {
            entries.add(form.entry(Long.parseLong(text(found.get(at))), found.get(at + 1), found.get(at + 2)));
        }
        return new Page(entries, Boolean.parseBoolean(text(found.get(0))));
    }

    private List<byte[]> run(String operation, List<?> arguments) {
        return requireNonNull(redis.execute(
                SCRIPT,
                keys,
                Stream.concat(Stream.of(operation, maxSize, maxAge.toMillis()), arguments.stream())
                        .map(value -> value instanceof byte[] bytes
                                ? bytes
                                : value.toString().getBytes(UTF_8))
                        .toArray()));
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }
}
