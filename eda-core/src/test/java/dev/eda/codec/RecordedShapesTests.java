package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.eda.EdaEvent;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

class RecordedShapesTests {

    record Registered(String id, String mail) {}

    @Test
    void aSpringEventIsRecordedUnderItsClassName() {
        Payloads payloads = new Payloads(JsonMapper.shared());
        payloads.expectReader(ResolvableType.forClass(Registered.class), "mailbox");
        byte[] present = new RecordedShapes("[]".getBytes(UTF_8), List::of, payloads).toJson();
        byte[] former =
                new String(present, UTF_8).replace("\"mail\"", "\"email\"").getBytes(UTF_8);

        assertThat(new RecordedShapes(present, List::of, payloads).conflicts()).isEmpty();
        assertThat(new RecordedShapes(former, List::of, payloads).conflicts())
                .singleElement()
                .satisfies(conflict -> {
                    assertThat(conflict.types()).containsExactly(Registered.class.getName());
                    assertThat(conflict.remedy()).startsWith("Put @JsonProperty(\"email\")");
                });
    }

    @EdaEvent(type = "sent")
    static class Sent {}

    static class SentByAir extends Sent {}

    @EdaEvent(type = "sent.wrongly", version = -1)
    static class SentWrongly extends Sent {}

    @Test
    void aSubclassThatCannotBeAnEventIsLeftOut() {
        EventClasses scanned = new EventClasses() {
            @Override
            public List<EventClass> all() {
                return EventClass.membersOf(Sent.class);
            }

            @Override
            public List<Class<?>> subclassesOf(Class<?> type) {
                return List.of(SentWrongly.class, SentByAir.class);
            }
        };

        byte[] record = new RecordedShapes("[]".getBytes(UTF_8), scanned, new Payloads(JsonMapper.shared())).toJson();

        assertThatIllegalArgumentException().isThrownBy(() -> EventClass.of(SentWrongly.class));
        assertThat(new String(record, UTF_8)).contains("SentByAir").doesNotContain("SentWrongly");
    }
}
