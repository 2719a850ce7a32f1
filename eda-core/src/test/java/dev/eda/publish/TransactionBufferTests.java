package dev.eda.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_COMMITTED;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_ROLLED_BACK;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.TransactionInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.support.SimpleTransactionStatus;

/** The test makes the calls that a transaction manager would. */
class TransactionBufferTests {
    private final List<String> calls = new ArrayList<>();
    private final Target target = new Target();
    private final AtomicBoolean flushesPublish = new AtomicBoolean();
    private TransactionBuffer buffer = new TransactionBuffer(null, new SimpleTransactionStatus(), flushesPublish);

    private void publish(PublishTarget to, String id) {
        EventEnvelope event =
                EventEnvelope.builder("orders", "placed").eventId(id).build();
        buffer.add(to, List.of(new Outgoing(event, null)), new Monitor() {
            @Override
            public void published(EventEnvelope published) {
                calls.add("published " + published.eventId());
            }
        });
    }

    private void commit(boolean onlyCommitFollows) {
        buffer.beforeCommit(false);
        buffer.aboutToCommit(onlyCommitFollows);
        buffer.afterCommit();
        buffer.afterCompletion(STATUS_COMMITTED);
    }

    @Test
    void eventsAreStagedTogetherAndCompletedOnce() {
        publish(target, "1");
        publish(target, "2");
        assertThat(calls).isEmpty();

        commit(true);

        assertThat(calls).containsExactly("stageLast [1, 2]", "published 1", "published 2", "commit [1, 2]");
    }

    @Test
    void noneOfSeveralTargetsMayCommitAlongWithItsEvents() {
        publish(target, "1");
        publish(new Target(), "2");
        publish(target, "3");

        buffer.aboutToCommit(true);

        assertThat(calls).containsExactly("stage [1, 3]", "stage [2]");
    }

    @Test
    void aRollbackStagesNothing() {
        publish(target, "1");

        buffer.afterCompletion(STATUS_ROLLED_BACK);

        assertThat(calls).isEmpty();
    }

    @Test
    void aRollbackToASavepointDropsOnlyTheLaterEventsEveryTime() {
        publish(target, "1");
        buffer.savepoint("outer");
        publish(target, "2");
        buffer.savepoint("inner");
        publish(target, "3");
        buffer.savepointRollback("outer");
        publish(target, "4");
        buffer.savepointRollback("outer");
        publish(target, "5");

        buffer.aboutToCommit(false);

        assertThat(calls).containsExactly("stage [1, 5]");
    }

    @Test
    void aRollbackToASavepointThatIsOlderThanTheBufferDropsAll() {
        publish(target, "1");
        buffer.savepointRollback("older");

        commit(false);

        assertThat(calls).isEmpty();
    }

    @Test
    void anEventFromTheCommitsOwnFlushIsStagedAtOnceAndSharesItsFate() {
        buffer.aboutToCommit(false);

        publish(target, "1");
        buffer.afterCompletion(STATUS_ROLLED_BACK);

        assertThat(calls).containsExactly("stage [1]", "rollback [1]");
        assertThat(flushesPublish).isTrue();
    }

    @Test
    void anEventAfterTheEndIsAcceptedByItself() {
        commit(false);

        publish(target, "1");

        assertThat(calls).containsExactly("acceptAfter [1]", "published 1");
    }

    @Test
    void aTimeOutWhileStagingMakesSpringRollBackAndTellsTheOtherTargets() {
        Target slow = new Target();
        slow.timesOut = true;
        publish(target, "1");
        publish(slow, "2");

        assertThatThrownBy(() -> buffer.aboutToCommit(false)).isInstanceOf(EventPublishException.class);
        buffer.afterCompletion(STATUS_ROLLED_BACK);

        assertThat(calls).containsExactly("stage [1]", "rollback [1]");
    }

    @Test
    void underAManagerThatReportsNothingEventsAreStagedAmongTheCallbacks() {
        buffer = new TransactionBuffer(null, null, flushesPublish);
        publish(target, "1");
        buffer.beforeCommit(false);
        publish(target, "2");

        buffer.afterCommit();

        assertThat(calls)
                .containsExactly("stage [1]", "stage [2]", "published 1", "commit [1]", "published 2", "commit [2]");
    }

    @Test
    void aMonitorThatThrowsLeavesNoStagedEventWaiting() {
        EventEnvelope event =
                EventEnvelope.builder("orders", "placed").eventId("1").build();
        buffer.add(target, List.of(new Outgoing(event, null)), new Monitor() {
            @Override
            public void published(EventEnvelope published) {
                throw new IllegalStateException();
            }
        });
        publish(new Target(), "2");
        buffer.aboutToCommit(false);

        assertThatIllegalStateException().isThrownBy(buffer::afterCommit);
        buffer.afterCompletion(STATUS_COMMITTED);

        assertThat(calls).containsExactly("stage [1]", "stage [2]", "commit [1]", "published 2", "commit [2]");
    }

    private final class Target implements PublishTarget {
        boolean timesOut;

        @Override
        public long maxEventSize() {
            return UNLIMITED;
        }

        @Override
        public void admit(EventEnvelope event, TransactionInfo transaction) {}

        @Override
        public void accept(List<Outgoing> events) {
            record("accept", events);
        }

        @Override
        public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
            record("acceptAfter", events);
        }

        @Override
        public Staged stage(List<Outgoing> events) {
            if (timesOut) {
                throw new TransactionTimedOutException("too late");
            }
            return record("stage", events);
        }

        @Override
        public Staged stageLast(TransactionInfo transaction, List<Outgoing> events) {
            return record("stageLast", events);
        }

        private Staged record(String call, List<Outgoing> events) {
            List<String> ids =
                    events.stream().map(event -> event.envelope().eventId()).toList();
            calls.add(call + " " + ids);
            return committed -> calls.add((committed ? "commit " : "rollback ") + ids);
        }
    }
}
