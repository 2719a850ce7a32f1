package dev.eda.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.eda.spi.EngineClock;
import dev.eda.spi.LeaseStore;
import dev.eda.spi.ManualPlatform;
import dev.eda.spi.Workers;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class LeaseTests {

    private final ManualPlatform platform = new ManualPlatform();
    private BooleanSupplier renewal = () -> true;
    private final Lease lease = new Lease(
            new LeaseStore() {
                @Override
                public boolean acquire(String name, String owner) {
                    return true;
                }

                @Override
                public boolean renew(String name, String owner) {
                    return renewal.getAsBoolean();
                }

                @Override
                public void release(String name, String owner) {}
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
}
