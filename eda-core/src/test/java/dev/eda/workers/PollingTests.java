package dev.eda.workers;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PollingTests {

    private final Workers workers = new Workers(new EngineClock());
    private final AtomicInteger tests = new AtomicInteger();

    @Test
    void endsOnceTheConditionHolds() {
        assertThat(Polling.until(workers, Duration.ofHours(1), () -> tests.incrementAndGet() == 3))
                .isTrue();
        assertThat(tests).hasValue(3);
    }

    @Test
    void testsOnceEvenWithNoTime() {
        assertThat(Polling.until(workers, Duration.ZERO, () -> tests.incrementAndGet() < 0))
                .isFalse();
        assertThat(tests).hasValue(1);
    }

    @Test
    void anInterruptEndsTheWaitAndIsKept() {
        Thread.currentThread().interrupt();

        boolean held = Polling.until(workers, Duration.ofHours(1), () -> false);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(held).isFalse();
    }
}
