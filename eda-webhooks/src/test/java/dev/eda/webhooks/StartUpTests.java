package dev.eda.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.webhooks.autoconfigure.EdaWebhooksAutoConfiguration;
import dev.eda.webhooks.intake.Intake;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class StartUpTests {

    private final ApplicationContextRunner off = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(EdaAutoConfiguration.class, EdaWebhooksAutoConfiguration.class));
    private final ApplicationContextRunner on = off.withPropertyValues("eda.webhooks.enabled=true");

    @Test
    void itIsOffByDefaultAndSaysSoOnlyIfProvidersAreConfigured(CapturedOutput output) {
        off.run(context -> assertThat(context).doesNotHaveBean(Intake.class));
        assertThat(output).doesNotContain("receive nothing");
        off.withPropertyValues("eda.webhooks.providers.pay.validator=stripe")
                .run(context -> assertThat(context).doesNotHaveBean(Intake.class));
        assertThat(output).contains("[pay] are configured, and receive nothing until eda.webhooks.enabled=true");
    }

    @Test
    void aMisspeltKeyIsReportedWithoutItsValue(CapturedOutput output) {
        on.withPropertyValues(
                        "eda.webhooks.providers.pay.secrets[0]=a", "eda.webhooks.providers.pay.signature-heder=hush")
                .run(context -> assertThat(context).hasNotFailed());

        assertThat(output)
                .contains("Did you mean eda.webhooks.providers.pay.signature-header?")
                .doesNotContain("hush", "secrets");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            validator=stripe                            | secret is missing
            secret=                                     | secret is missing
            secret=${EDA_NO_SUCH_VARIABLE}              | secret is a placeholder
            validator=sendgrid secret=hush              | secret has the wrong form
            validator=standard-webhooks secret=hush!    | secret has the wrong form
            validator=standard-webhooks secret=whpk_hush | secret has the wrong form
            validator=strype secret=hush                | validator
            validator=none secret=hush                  | validator is none
            secret=hush algorithm=md5                   | algorithm
            secret=hush encoding=rot13                  | encoding
            secret=hush tolerance=300                   | tolerance
            secret=hush max-body-bytes=0                | max-body-bytes
            secret=hush destination=a.{type}            | destination
            secret=hush public-url=example.com/hush     | public-url
            validator=twilio secret=hush timestamp-header=T | timestamp-header
            """)
    void aProvidersMistakeIsRefusedByItsKey(String settings, String message) {
        assertRefused(
                "providers.pay." + message,
                Stream.of(settings.split(" ", -1))
                        .map(setting -> "eda.webhooks.providers.pay." + setting)
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "path=a/**",
                "event-type={typ}",
                "replay.tolerance=0",
                "idempotency.ttl=0",
                "idempotency.store=cache",
                "idempotency.store=database",
                "idempotency.max-entries=0"
            })
    void aGeneralMistakeIsRefusedByItsKey(String setting) {
        assertRefused(setting.split("=", 2)[0], "eda.webhooks.providers.pay.secret=hush", "eda.webhooks." + setting);
    }

    private void assertRefused(String message, String... properties) {
        on.withPropertyValues(properties)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(EdaConfigurationException.class)
                        .hasMessageContaining("eda.webhooks." + message)
                        .hasMessageNotContaining("hush"));
    }
}
