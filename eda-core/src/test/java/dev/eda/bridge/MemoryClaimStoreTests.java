package dev.eda.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.workers.EngineClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryClaimStoreTests {

    @Test
    void pruningFreesWhatHasExpiredAndNothingElse() {
        EngineClock clock = new EngineClock();
        MemoryClaimStore store = new MemoryClaimStore(10, clock);
        store.claim("abandoned", Duration.ofMinutes(1));
        store.confirm("old", Duration.ofDays(2));
        clock.advance(Duration.ofDays(1));
        store.confirm("young", Duration.ofDays(2));
        clock.advance(Duration.ofHours(25));

        store.prune();

        assertThat(store.size()).isEqualTo(1);
        assertThat(store.claim("young", Duration.ofMinutes(1))).isEqualTo(ClaimStore.Outcome.CONFIRMED);
    }
}
