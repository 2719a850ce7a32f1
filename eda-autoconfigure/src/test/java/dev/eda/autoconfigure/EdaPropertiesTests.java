package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
class EdaPropertiesTests extends BusTestSupport {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            eda.provider=memroy                    | executor, memory
            eda.provider=kafka                     | dev.eda:eda-kafka
            eda.provider=database                  | dev.eda:eda-jdbc
            eda.serialization-format=avro          | Use json
            eda.retries=-1                         | 0 or more
            eda.retry-delay=5                      | 5ms or 5s
            eda.retry-delay=-1s                    | 0 or more
            eda.retry-delay=soon                   | such as 500ms
            eda.retry-delay=                       | such as 500ms
            eda.shutdown-timeout=999999999999999d  | such as 500ms
            eda.max-retry-delay=999999999999d      | such as 500ms
            eda.concurrency=0                      | 1 or more
            eda.executor.queue-capacity=0          | 1 or more
            eda.max-event-size=0                   | 1MB
            eda.namespace=a b                      | letters
            eda.consumers.enabled=false            | Remove it
            eda.non-retryable-exceptions=java.io.File | exception classes
            eda.listeners.myBean.on.retries=-2     | 0 or more
            eda.listeners.myBean.on.retry-delay=2  | 2ms or 2s
            eda.destinations.a.b.partitions=0      | from 1 to
            eda.destinations.a.b.provider=nowhere  | Use one of
            """)
    void explainsAMistakeByItsKeyAndRemedy(String property, String remedy) {
        set(property);
        Throwable failure = catchThrowable(this::start);
        assertThat(failure).isNotNull();
        FailureAnalysis analysis = new EdaFailureAnalyzer().analyze(failure);
        assertThat(analysis.getDescription()).contains(property.substring(0, property.indexOf('=')));
        assertThat(analysis.getAction()).contains(remedy);
    }

    @Test
    void reportsThroughBootsFailureAnalysis(CapturedOutput log) {
        assertThatThrownBy(() -> SpringApplication.run(
                        Application.class, "--eda.provider=executor", "--eda.executor.bean=nobody"))
                .hasRootCauseInstanceOf(EdaConfigurationException.class);
        assertThat(log)
                .containsSubsequence("APPLICATION FAILED TO START", "nobody", "Action:", "Set eda.executor.bean");
    }

    @ParameterizedTest
    @CsvSource({"0,PT0S", "500ms,PT0.5S", "1.5 s,PT1.5S", "1h 30m,PT1H30M", "PT2S,PT2S", "7D,P7D"})
    void readsDurationsAsPeopleWriteThem(String text, Duration duration) {
        assertThat(Settings.duration("key", text)).isEqualTo(duration);
    }

    static class Mailer {
        @EdaListener("t")
        void send() {}
    }

    @ParameterizedTest
    @CsvSource({
        "eda.retrys,eda.retries",
        "eda.deadletter.enabled,eda.dead-letters.enabled",
        "eda.executor-queue-capacity,eda.executor.queue-capacity",
        "eda.listeners.mailer.send.retrys,eda.listeners.mailer.send.retries",
        "eda.listeners.mailer.sned.retries,eda.listeners.mailer.send",
        "eda.destinations.a.partition,eda.destinations.a.partitions"
    })
    void suggestsTheNearestKey(String key, String nearest, CapturedOutput log) {
        set(key + "=1");
        start(Mailer.class);
        assertThat(log).contains("Did you mean " + nearest + "?");
    }

    @Test
    void namesTheModuleThatAKeyNeeds(CapturedOutput log) {
        set("eda.webhooks.enabled=true");
        start(Mailer.class);
        assertThat(log).contains("It needs dev.eda:eda-webhooks").doesNotContain("Did you mean");
    }

    @Test
    void acceptsEverySpellingOfARealKeyAndOtherProgramsVariables(CapturedOutput log) {
        set(
                "eda.retryDelay=1s",
                "eda.dead_letters.capacity=5",
                "eda.non-retryable-exceptions[0]=java.io.IOException",
                "eda.listeners[mailer.send].retries=1");
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        "test-systemEnvironment", Map.of("EDA_MAX_RETRY_DELAY", "1m", "EDA_TOOL_HOME", "/opt")));
        start(Mailer.class);
        assertThat(log).doesNotContain("Did you mean");
        assertThat(context.getBean(EdaProperties.class).maxRetryDelay()).isEqualTo("1m");
    }

    @Test
    void describesEveryPropertyToTheIde() throws IOException {
        JsonNode metadata = JsonMapper.shared()
                .readTree(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
        Map<String, JsonNode> byName = metadata.get("properties")
                .valueStream()
                .collect(Collectors.toMap(property -> property.get("name").asString(), property -> property));
        assertThat(byName)
                .containsKeys("eda.provider", "eda.dead-letters.enabled", "eda.listeners", "eda.destinations");
        assertThat(byName.values()).allMatch(property -> property.has("description"));
        assertThat(byName.get("eda.retry-delay").get("defaultValue").asString()).isEqualTo("1s");
    }
}
