package dev.eda.benchmarks.eda;

import static java.util.Objects.requireNonNull;

import dev.eda.DataSubject;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.PersonalData;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.support.GenericApplicationContext;

/** EDA with each event's note as personal data of its customer, for the workloads whose listeners count. */
public final class EncryptingContender implements Contender {

    /** It has no {@code @EdaEvent}, or the other contenders in this package would need a master key too. */
    public record Placed(
            long id,
            @DataSubject String customer,
            @PersonalData @Nullable String note) {}

    public record Counting(Tally tally) {

        @EdaListener("order.placed")
        public void on(Placed event) {
            requireNonNull(event.note());
            tally.handled(0, event.id());
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        return Map.of("eda.master-key", Base64.getEncoder().encodeToString(key));
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> bus(context.getBean(EventPublisher.class)));
        context.registerBean("counting0", Counting.class, () -> new Counting(tally));
    }

    private static Bus bus(EventPublisher publisher) {
        return events -> events.forEach(event -> publisher.publish(EventEnvelope.builder("events", "order.placed")
                .key(event.customer())
                .payload(new Placed(event.id(), event.customer(), event.note()))
                .build()));
    }
}
