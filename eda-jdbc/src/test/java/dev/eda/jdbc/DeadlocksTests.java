package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.dao.PessimisticLockingFailureException;

class DeadlocksTests {

    private final RuntimeException deadlock = new PessimisticLockingFailureException("deadlock");
    private final AtomicInteger attempts = new AtomicInteger();

    private int failUpTo(int attempt, RuntimeException failure) {
        if (attempts.incrementAndGet() <= attempt) {
            throw failure;
        }
        return attempts.get();
    }

    @Test
    void aVictimIsRunUpToFiveTimes() {
        assertThat(Deadlocks.retrying(() -> failUpTo(4, deadlock))).isEqualTo(5);

        attempts.set(0);
        assertThatThrownBy(() -> Deadlocks.retrying(() -> failUpTo(5, deadlock)))
                .isSameAs(deadlock);
    }

    @Test
    void workThatCannotBeRepeatedIsRunOnce() {
        assertThatThrownBy(() -> Deadlocks.retrying(() -> failUpTo(1, deadlock), () -> false))
                .isSameAs(deadlock);
    }

    @Test
    void anotherFailureIsNotRetried() {
        RuntimeException other = new IllegalStateException();

        assertThatThrownBy(() -> Deadlocks.retrying(() -> failUpTo(1, other))).isSameAs(other);
    }
}
