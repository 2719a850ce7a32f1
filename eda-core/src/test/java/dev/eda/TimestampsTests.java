package dev.eda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampsTests {

    @Property(seed = "1")
    void agreeWithTheJdk(
            @ForAll @LongRange(min = -70_000_000_000_000L, max = 300_000_000_000_000L) long start,
            @ForAll List<@IntRange(min = -1_500, max = 1_500) Integer> steps) {
        for (int step : steps) {
            Instant time = Instant.ofEpochMilli(start + step);

            assertThat(Timestamps.parse(time.toString())).isEqualTo(time);
        }
    }

    @Property(seed = "2")
    void areReadInEachUnitSinceTheEpoch(
            @ForAll @LongRange(min = 1_000_000_000L, max = 9_999_999_999L) long seconds,
            @ForAll @IntRange(max = 999_999_999) int nanos) {
        BigDecimal exact = BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(nanos, 9));

        assertThat(Timestamps.parse(Long.toString(seconds))).isEqualTo(Instant.ofEpochSecond(seconds));
        for (int places : List.of(0, 3, 6, 9)) {
            assertThat(Timestamps.parse(exact.movePointRight(places).toPlainString()))
                    .isEqualTo(Instant.ofEpochSecond(seconds, nanos));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1801387800", "20270131", "999999999", "202701310930", "20270131093000", "1e99"})
    void refuseANumberWhoseUnitIsAmbiguous(String number) {
        assertThatThrownBy(() -> Timestamps.parse(number)).hasMessageContaining("ambiguous");
    }

    @Test
    void areCheckedInTheUsualLayoutToo() {
        assertThat(Timestamps.parse("2027-01-31T09:30:00.123Z")).isEqualTo("2027-01-31T09:30:00.123Z");

        assertThatThrownBy(() -> Timestamps.parse("2027-01-31T09:30:00.1x3Z"))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(Timestamps.parse("2027-01-31T09:30:00.1+02")).isEqualTo("2027-01-31T07:30:00.100Z");
    }
}
