package dev.eda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class TimestampsTests {

    /** Neighbours, so that most are served by the remembered second and some cross into another. */
    @Property(seed = "1")
    void agreeWithTheJdk(
            @ForAll @LongRange(min = -70_000_000_000_000L, max = 300_000_000_000_000L) long start,
            @ForAll List<@IntRange(min = -1_500, max = 1_500) Integer> steps) {
        for (int step : steps) {
            Instant time = Instant.ofEpochMilli(start + step);

            assertThat(Timestamps.format(time)).isEqualTo(time.toString());
            assertThat(Timestamps.parse(time.toString())).isEqualTo(time);
        }
    }

    @Test
    void doNotLetARememberedSecondHideAMistake() {
        assertThat(Timestamps.parse("2027-01-31T09:30:00.123Z")).isEqualTo("2027-01-31T09:30:00.123Z");

        assertThatThrownBy(() -> Timestamps.parse("2027-01-31T09:30:00.1x3Z"))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(Timestamps.parse("2027-01-31T09:30:00.1+02")).isEqualTo("2027-01-31T07:30:00.100Z");
    }
}
