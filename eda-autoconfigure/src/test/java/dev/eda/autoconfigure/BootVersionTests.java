package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mockStatic;

import dev.eda.EdaConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.MockedStatic;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class BootVersionTests {

    static class Application {}

    @Test
    void saysWhichVersionIsNeeded(CapturedOutput output) {
        assertThatThrownBy(() -> startOn("3.5.16")).isInstanceOf(EdaConfigurationException.class);

        assertThat(output).contains("APPLICATION FAILED TO START", "needs Spring Boot 4.0 or newer", "3.5.16");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"4.0.0", "4.3.0-M1", "10.0.0"})
    void startsOnANewerOrUnknownVersion(String version) {
        try (ConfigurableApplicationContext context = startOn(version)) {
            assertThat(context.isRunning()).isTrue();
        }
    }

    private static ConfigurableApplicationContext startOn(String version) {
        try (MockedStatic<SpringBootVersion> boot = mockStatic(SpringBootVersion.class)) {
            boot.when(SpringBootVersion::getVersion).thenReturn(version);
            return new SpringApplicationBuilder(Application.class)
                    .registerShutdownHook(false)
                    .run();
        }
    }
}
