package dev.eda.consume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CrashGuardTests {

    private final ManualPlatform platform = new ManualPlatform();
    private final CrashGuard guard = new CrashGuard(new Workers(new EngineClock(platform)));

    @Test
    void itIsCarefulForAWhileAfterMoreThanOneCrash() {
        guard.noteCrashes(1);
        assertThat(guard.isCareful()).isFalse();

        guard.noteCrashes(2);
        assertThat(guard.isCareful()).isTrue();

        platform.advance(Duration.ofSeconds(30));
        assertThat(guard.isCareful()).isFalse();
    }

    @Test
    void aSuspectRunsAloneAndNewcomersCannotKeepItOut() {
        List<CrashGuard.Pass> others = List.of(guard.enter(false), guard.enter(false));

        assertThat(guard.enter(true)).isNull();
        assertThat(guard.enter(false)).isNull();
        others.forEach(CrashGuard.Pass::close);
        assertThat(guard.enter(true)).isNotNull();

        platform.advance(Duration.ofSeconds(2));
        assertThat(guard.enter(false)).isNull();
        assertThat(guard.enter(true)).isNull();
    }

    @Test
    void nobodyWaitsForAnAttemptThatHangs() {
        guard.enter(true);

        platform.advance(Duration.ofSeconds(20));

        assertThat(guard.enter(false)).isNotNull();
    }
}
