package dev.eda.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;

class PayloadMappersTests {

    private static final String JSON = "{\"other\":{\"deep\":[1]},\"id\":7}";

    record Few(int id) {}

    record Open(int id, @JsonAnySetter Map<String, Object> rest) {}

    @Test
    void skipsUnknownFieldsUnlessTheRecordOrTheApplicationWantsThem() {
        JsonMapper lenient = PayloadMappers.adapt(JsonMapper.shared());
        JsonMapper strict = PayloadMappers.adapt(JsonMapper.builder()
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build());

        assertThat(lenient.readValue(JSON, Few.class)).isEqualTo(new Few(7));
        assertThat(lenient.readValue(JSON, Open.class).rest()).containsOnlyKeys("other");
        assertThatThrownBy(() -> strict.readValue(JSON, Few.class)).isInstanceOf(UnrecognizedPropertyException.class);
    }
}
