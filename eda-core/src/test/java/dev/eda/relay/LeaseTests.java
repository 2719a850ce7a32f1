package dev.eda.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.eda.store.LeaseStore;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class LeaseTests {

    private final ManualPlatform platform = new ManualPlatform();
    private BooleanSupplier renewal = () -> true;
    private final Lease lease = new Lease(
            new LeaseStore() {
                @Override
                public Acquisition acquire(String name, String owner) {
                    return Acquisition.CLEAN;
                }

                @Override
                public boolean renew(String name, String owner) {
                    return renewal.getAsBoolean();
                }

                @Override
                public void release(String name, String owner, boolean finished) {}
            },
            "outbox",
            new Workers(new EngineClock(platform)));

    @Test
    void itAsksTheStoreOnlyOnceAHeartbeatIsDue() {
        assertThat(lease.keep()).isFalse();
        lease.acquire();
        renewal = () -> false;
        assertThat(lease.keep()).isTrue();

        platform.advance(LeaseStore.HEARTBEAT);

        assertThat(lease.keep()).isFalse();
    }

    @Test
    void aRenewalThatFailsCountsAsLost() {
        lease.acquire();
        renewal = () -> {
            throw new IllegalStateException();
        };
        platform.advance(LeaseStore.HEARTBEAT);

        assertThatIllegalStateException().isThrownBy(lease::keep);
        assertThat(lease.isHeld()).isFalse();
    }

    @Test
    void itEndsByItselfWhileItsHolderIsFrozen() {
        lease.acquire();
        platform.advance(LeaseStore.DURATION.minusMillis(1));
        assertThat(lease.isHeld()).isTrue();

        platform.advance(Duration.ofMillis(1));
        assertThat(lease.isHeld()).isFalse();
    }
}
