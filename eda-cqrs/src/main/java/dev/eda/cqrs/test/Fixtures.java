package dev.eda.cqrs.test;

import dev.eda.EventEnvelope;
import dev.eda.codec.EventClass;
import dev.eda.codec.Payloads;
import dev.eda.codec.StateCodec;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** What the two fixtures share. They use no assertion library, so that they work with any. */
final class Fixtures {

    private static final Payloads PAYLOADS = new Payloads(JsonMapper.shared());

    private Fixtures() {}

    static Function<MethodParameter, Object> beans(Object... given) {
        return parameter -> Stream.of(given)
                .filter(parameter.getParameterType()::isInstance)
                .findFirst()
                .orElseThrow(() -> new AssertionError(
                        "A handler needs a " + parameter.getParameterType().getName() + ". Give one to the fixture."));
    }

    static EventEnvelope envelope(Object message, Instant now) {
        EventClass type = EventClass.of(message.getClass());
        Assert.isTrue(type != null, () -> message.getClass().getName() + " has no @EdaEvent or @EdaCommand");
        PAYLOADS.expectReader(message.getClass());
        return type.newEnvelope()
                .headers(type.headersOf(message))
                .key(type.keyOf(message))
                .version(type.version())
                .timestamp(now)
                .payload(PAYLOADS.capture(message))
                .build();
    }

    /** By class and fields, since a message's class may have no {@code equals}. */
    static void expect(String what, List<?> expected, List<?> actual) {
        if (!expected.equals(actual) && !describe(expected).equals(describe(actual))) {
            throw new AssertionError(
                    "Expected the " + what + "\n  " + describe(expected) + "\nbut got\n  " + describe(actual));
        }
    }

    static List<String> describe(List<?> values) {
        return values.stream()
                .map(value -> value.getClass().getSimpleName()
                        + new StateCodec<>(value.getClass(), JsonMapper.shared()).display(value))
                .toList();
    }
}
