package dev.eda.workers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class IntervalTests {
    private final ManualPlatform platform = new ManualPlatform();
    private final Interval interval = new Workers(new EngineClock(platform)).every(Duration.ofSeconds(3));
    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void aTaskRunsOnceInEachPeriodAndOnlyIfItIsNeeded() {
        platform.advance(Duration.ofSeconds(1));
        assertThat(interval.runIfDue(runs::incrementAndGet)).hasSeconds(2);
        platform.advance(Duration.ofSeconds(60));
        assertThat(interval.runIfDue(false, runs::incrementAndGet)).isGreaterThan(Duration.ofDays(1));
        assertThat(runs).hasValue(0);

        assertThat(interval.runIfDue(true, runs::incrementAndGet)).hasSeconds(3);
        interval.runIfDue(runs::incrementAndGet);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aTaskThatHasThrownIsStillDue() {
        interval.expire();
        assertThatIllegalStateException()
                .isThrownBy(() -> interval.runIfDue(() -> {
                    throw new IllegalStateException();
                }));

        interval.runIfDue(runs::incrementAndGet);

        assertThat(runs).hasValue(1);
    }
}
