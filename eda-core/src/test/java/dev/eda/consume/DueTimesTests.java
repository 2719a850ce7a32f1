package dev.eda.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DueTimesTests {

    private final ManualPlatform platform = new ManualPlatform();
    private final EngineClock clock = new EngineClock(platform);
    private final AtomicInteger wakeUps = new AtomicInteger();
    private final DueTimes dueTimes = new DueTimes(clock, wakeUps::incrementAndGet);

    @Test
    void itLooksAtAKnownTimeAndOtherwiseEverySecond() {
        assertThat(dueTimes.takeDue()).isTrue();
        assertThat(dueTimes.untilNext()).hasSeconds(1);

        dueTimes.expect(clock.now().plusMillis(295));
        dueTimes.expect(clock.now().plusSeconds(60));
        assertThat(wakeUps).hasValue(1);
        assertThat(dueTimes.untilNext()).hasMillis(300);
        assertThat(dueTimes.takeDue()).isFalse();

        platform.advance(Duration.ofMillis(300));
        assertThat(dueTimes.takeDue()).isTrue();
        assertThat(dueTimes.takeDue()).isFalse();
    }

    @Test
    void aClockThatIsSetBackDoesNotStopIt() {
        dueTimes.takeDue();

        platform.advance(Duration.ofHours(-1));

        assertThat(dueTimes.takeDue()).isTrue();
    }
}
