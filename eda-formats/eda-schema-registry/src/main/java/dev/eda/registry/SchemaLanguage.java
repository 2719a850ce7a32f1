package dev.eda.registry;

import dev.eda.transport.BodyFormat;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the formats. A {@link Misfit} says that a value or a message doesn't fit its schema. Thread-safe.
 *
 * @param <S> the schema of one record or message
 */
public interface SchemaLanguage<S> {

    /** Reads the messages of one writer's schema. */
    interface Reader {
        BodyFormat.Decoded read(Frame frame) throws IOException;
    }

    /** Reads messages that don't say which schema they have. */
    interface BareReader {
        BodyFormat.Decoded read(byte[] body, Map<String, String> headers, @Nullable String eventType)
                throws IOException;
    }

    /** As the registry names it, such as {@code AVRO}. */
    String type();

    /** What to add to a request for a schema, so that it comes in a form that can be parsed. */
    default String query() {
        return "";
    }

    String nameOf(S schema);

    /** Returns null unless the object is one of the format's own. */
    @Nullable
    S schemaOf(Object payload);

    /** Returns the schema that a destination's settings name, or throws with the reason. */
    S load(String name) throws IOException, ClassNotFoundException;

    /** The schema with all that it needs, for {@link #unpack}. */
    byte[] pack(S schema) throws IOException;

    S unpack(byte[] packed) throws IOException;

    /** Returns the schema's id. */
    int register(S schema, String subject, SchemaRegistry registry);

    /** Returns the function that gives the registry's schema for the name of a record or message. */
    Function<String, S> writers(SchemaRegistry.Stored stored, SchemaRegistry registry);

    /** The value is one of {@link Json}'s, and the name chooses among the records of a schema that has several. */
    byte[] encode(S schema, String name, @Nullable Object value) throws IOException;

    /** What a frame has between the id and the payload. */
    default byte[] afterId(S schema) throws IOException {
        return new byte[0];
    }

    String contentType(S schema);

    /** The schemas are those of the application's own classes and settings, whose view of a message counts. */
    Reader reader(SchemaRegistry.Stored stored, SchemaRegistry registry, List<S> own);

    /** Returns null unless the class is a generated one. */
    @Nullable
    S schemaOfClass(Class<?> type);

    /** Nothing if the format can't be read without its writer's schema. */
    default Optional<BareReader> bareReader(BodyFormat.Options options, List<S> configured) {
        return Optional.empty();
    }
}
