package dev.eda.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecretsTests {

    private static final String OLD = Base64.getEncoder().encodeToString(Aes.random(32));
    private static final String NEW = Base64.getEncoder().encodeToString(Aes.random(32));
    private static final byte[] SECRET = "whsec_1".getBytes(UTF_8);

    @Test
    void aFormerMasterKeyStillDecryptsAndAnUnknownOneIsNamedAsTheCause() {
        String stored = new Secrets(OLD, List.of(), null).encrypt(SECRET);
        Secrets rotated = new Secrets(NEW, List.of(" " + OLD + "\n"), null);

        assertThat(rotated.decrypt(stored)).isEqualTo(SECRET);
        assertThat(stored).doesNotStartWith(rotated.currentPrefix());
        assertThat(rotated.encrypt(SECRET)).startsWith(rotated.currentPrefix()).isNotEqualTo(rotated.encrypt(SECRET));
        assertThatThrownBy(() -> new Secrets(NEW, List.of(), null).decrypt(stored))
                .hasMessageContaining("eda.former-master-keys");
    }

    @Test
    void aBadKeyIsRefusedWithoutBeingQuoted() {
        assertThatThrownBy(() -> new Secrets("c2hvcnQ=", List.of(), null))
                .hasMessageContaining("eda.master-key has 5 bytes")
                .hasMessageNotContaining("c2hvcnQ");
        assertThatThrownBy(() -> new Secrets(NEW, List.of("hunter2!"), null))
                .hasMessageContaining("eda.former-master-keys isn't Base64")
                .hasNoCause();
        assertThatThrownBy(() -> new Secrets(" ", List.of(OLD), null).encrypt(SECRET))
                .hasMessageContaining("Set eda.master-key");
    }
}
