package dev.eda.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.Redaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The keys and values that one thread uses during one piece of work, such as a listener's attempt. The work keeps its keys to its
 * end. What it publishes about a subject is thus encrypted with the key that it has read the subject's data with, and can't bring that
 * data back under a new key if the subject has been forgotten meanwhile.
 */
public final class KeyScope implements AutoCloseable {

    private static final ThreadLocal<@Nullable KeyScope> OF_THREAD = new ThreadLocal<>();

    /** A listener may read the whole event store. */
    private static final int REMEMBERED = 20_000;

    /** A shorter text may be part of another by chance. */
    private static final int DISTINCTIVE_LENGTH = 10;

    final Map<String, Optional<SubjectKey>> byId = new RecentlyUsed<>(REMEMBERED);
    final Map<String, SubjectKey> bySubject = new RecentlyUsed<>(REMEMBERED);

    /** Each value's JSON, with the ids of its keys. */
    private final Map<String, List<String>> values = new RecentlyUsed<>(REMEMBERED);

    private int depth;

    private KeyScope() {}

    /** Opens one, or joins the one that the thread has open. */
    public static KeyScope open() {
        KeyScope scope = OF_THREAD.get();
        if (scope == null) {
            scope = new KeyScope();
            OF_THREAD.set(scope);
        }
        scope.depth++;
        return scope;
    }

    static @Nullable KeyScope current() {
        return OF_THREAD.get();
    }

    /** Notes with {@link Redaction} what the failure quotes of the thread's values, and returns it as it may be logged. */
    public static Throwable redact(Throwable failure) {
        KeyScope scope = current();
        if (scope != null) {
            Redaction.note(failure, scope.texts());
        }
        return Redaction.of(failure);
    }

    /** The ids of the keys of those of the thread's values that this text is a copy of, or has in it. */
    public static List<String> keysOfCopy(String text) {
        KeyScope scope = current();
        return scope == null || text.isBlank()
                ? List.of()
                : scope.values.entrySet().stream()
                        .filter(value -> leavesOf(value.getKey())
                                .filter(JsonNode::isString)
                                .map(JsonNode::asString)
                                .anyMatch(leaf ->
                                        leaf.length() < DISTINCTIVE_LENGTH ? text.equals(leaf) : text.contains(leaf)))
                        .flatMap(value -> value.getValue().stream())
                        .distinct()
                        .toList();
    }

    void keep(SubjectKey key) {
        byId.put(key.id, Optional.of(key));
        bySubject.put(key.subject, key);
    }

    void saw(byte[] json, List<String> keyIds) {
        values.put(new String(json, UTF_8), keyIds);
    }

    /** Every text and number in the values. */
    List<String> texts() {
        return values.keySet().stream()
                .flatMap(KeyScope::leavesOf)
                .filter(leaf -> leaf.isString() || leaf.isNumber())
                .map(JsonNode::asString)
                .toList();
    }

    private static Stream<JsonNode> leavesOf(String json) {
        return leavesOf(JsonMapper.shared().readTree(json));
    }

    private static Stream<JsonNode> leavesOf(JsonNode node) {
        return node.isContainer() ? node.valueStream().flatMap(KeyScope::leavesOf) : Stream.of(node);
    }

    @Override
    public void close() {
        if (--depth == 0) {
            OF_THREAD.remove();
        }
    }
}
