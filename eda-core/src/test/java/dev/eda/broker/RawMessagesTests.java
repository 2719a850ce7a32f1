package dev.eda.broker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.transport.Destination;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RawMessagesTests {

    @Test
    void refusesAPayloadThatIsNotJson() {
        Destination.Source none = new Destination.Source(null, null, null);
        Map<String, Object> fields = EventEnvelope.builder("d", "t")
                .payload(Map.of("data_base64", "AP8="))
                .build()
                .toMap();
        fields.put("contentType", "application/avro");
        EventEnvelope event = EventEnvelope.fromMap(fields);

        assertThatThrownBy(() -> RawMessages.body(new Destination.Raw(none, none, none, null), event))
                .isInstanceOf(EventSerializationException.class)
                .hasMessageContaining("application/avro");
    }
}
