package dev.eda.samples.bank.transfers;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BankControllerTest {

    @ParameterizedTest
    @ValueSource(longs = {-1, Long.MAX_VALUE})
    void refusesAnOpeningBalanceThatIsNegativeOrCouldOverflow(long balance) {
        assertThatIllegalArgumentException().isThrownBy(() -> new BankController(null, null).open("a", balance));
    }
}
