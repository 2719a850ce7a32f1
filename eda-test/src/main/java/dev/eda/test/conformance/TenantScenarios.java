package dev.eda.test.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.EventEnvelope;
import dev.eda.EventScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Equal keys and ids of two tenants have nothing to do with each other. */
interface TenantScenarios extends Scenarios {

    @Test
    default void keepsTenantsKeysIdsDeadLettersAndTimersApart() {
        ThreadTenants tenants = rig().with("rig.tenants", true).tenants;
        Queue<String> calls = new ConcurrentLinkedQueue<>();
        AtomicBoolean failing = new AtomicBoolean(true);
        rig().ledger.does((step, context) -> {
            if (failing.get() && "acme".equals(tenants.current())) {
                throw new IllegalStateException();
            }
            calls.add(tenants.current() + " " + step.n());
        });
        // A key this long leaves no room for its tenant.
        EventEnvelope.Builder event = EventEnvelope.builder("steps", "step")
                .key("k".repeat(255))
                .eventId("same")
                .payload(new Step("a", 1));
        tenants.run("acme", () -> rig().events().publish(event.build()));
        tenants.run("B\u00e4ckerei 7", () -> rig().events().publish(event.build()));
        rig().events().publish(event.build());
        rig().bus().settle();

        assertThat(calls).containsExactlyInAnyOrder("B\u00e4ckerei 7 1", "null 1");
        DeadLetterFilter ofKey = DeadLetterFilter.all().key("k".repeat(255));
        assertThat(rig().deadLetters().find(ofKey.tenant("acme")))
                .singleElement()
                .satisfies(letter -> {
                    assertThat(letter.envelope().tenant()).isEqualTo("acme");
                    assertThat(letter.envelope().eventId()).isEqualTo("same");
                    tenants.run("other", () -> {
                        assertThat(rig().dead()).isEmpty();
                        assertThat(rig().deadLetters().discard(letter.id())).isFalse();
                    });
                });
        assertThat(rig().deadLetters().count(ofKey.withoutTenant())).isZero();

        calls.clear();
        failing.set(false);
        assertThat(rig().deadLetters().replay(ofKey)).isOne();
        await().untilAsserted(() -> assertThat(calls).containsExactly("acme 1"));

        EventScheduler scheduler = rig().context().getBean(EventScheduler.class);
        Instant soon = rig().bus().clock().instant().plus(Duration.ofHours(1));
        if (!has(Capability.DELAYS)) {
            assertThatThrownBy(() -> scheduler.schedule("t", soon, new Step("a", 2)))
                    .hasMessageContaining("DataSource");
            return;
        }
        tenants.run("acme", () -> scheduler.schedule("t", soon, new Step("a", 2)));
        tenants.run("other", () -> scheduler.schedule("t", soon, new Step("a", 3)));
        tenants.run("acme", () -> assertThat(scheduler.cancel("t")).isTrue());
        assertThat(scheduler.cancel("t")).isFalse();
        rig().bus().advance(Duration.ofHours(2));
        assertThat(calls).containsExactly("acme 1", "other 3");
    }
}
