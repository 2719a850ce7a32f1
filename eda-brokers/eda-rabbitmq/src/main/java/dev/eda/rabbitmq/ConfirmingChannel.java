package dev.eda.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AlreadyClosedException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.SendFailure;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A channel that sends one batch at a time, and says what became of each message. */
final class ConfirmingChannel {

    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(15);

    private final Channel channel;
    private final Workers workers;

    // The connection's thread writes these too, under this object's lock.
    private final BitSet unanswered = new BitSet();
    private final BitSet rejected = new BitSet();
    private final Set<RabbitMessages.Route> returned = new HashSet<>();
    private long firstTag;

    ConfirmingChannel(Channel channel, Workers workers) throws IOException {
        this.workers = workers;
        this.channel = channel;
        channel.confirmSelect();
        channel.addConfirmListener(
                (tag, multiple) -> answer(tag, multiple, true), (tag, multiple) -> answer(tag, multiple, false));
        channel.addReturnListener(this::unroutable);
        channel.addShutdownListener(cause -> wake());
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    List<SendFailure> send(List<OutboundMessage> batch) throws IOException, TimeoutException {
        expect(batch.size());
        try {
            for (OutboundMessage message : batch) {
                RabbitMessages.publish(channel, message);
            }
        } catch (AlreadyClosedException e) {
            return outcome(batch);
        } catch (RuntimeException e) {
            // The client has counted a message that it didn't send, so later confirms would be misread.
            RabbitConnection.closeQuietly(channel);
            throw e;
        }
        return outcome(batch);
    }

    private synchronized void expect(int count) {
        firstTag = channel.getNextPublishSeqNo();
        unanswered.set(0, count);
        rejected.clear();
        returned.clear();
    }

    private synchronized void answer(long tag, boolean multiple, boolean confirmed) {
        int last = Math.toIntExact(tag - firstTag);
        for (int index = unanswered.nextSetBit(multiple ? 0 : last);
                index >= 0 && index <= last;
                index = unanswered.nextSetBit(index)) {
            unanswered.clear(index);
            rejected.set(index, !confirmed);
        }
        if (unanswered.isEmpty()) {
            notifyAll();
        }
    }

    /** Records a returned message as failed. RabbitMQ confirms it too, just after returning it. */
    private synchronized void unroutable(Return message) {
        returned.add(new RabbitMessages.Route(message.getExchange(), message.getRoutingKey()));
    }

    private synchronized void wake() {
        notifyAll();
    }

    private synchronized List<SendFailure> outcome(List<OutboundMessage> batch) throws TimeoutException {
        awaitAnswers();
        if (unanswered.isEmpty() && rejected.isEmpty() && returned.isEmpty()) {
            return List.of();
        }
        int tooLarge = tooLarge(batch);
        List<SendFailure> unsent = new ArrayList<>();
        for (int index = 0; index < batch.size(); index++) {
            RabbitMessages.Route route = RabbitMessages.Route.of(batch.get(index));
            if (unanswered.get(index)) {
                unsent.add(new SendFailure(index, channel.getCloseReason(), index == tooLarge));
            } else if (returned.contains(route)) {
                unsent.add(new SendFailure(
                        index,
                        new IOException("No queue is bound to '" + route.exchange() + "' with the routing key "
                                + route.routingKey()),
                        false));
            } else if (rejected.get(index)) {
                unsent.add(new SendFailure(
                        index,
                        new IOException("A queue of " + batch.get(index).topic().name() + " is full or unavailable"),
                        false));
            }
        }
        return unsent;
    }

    private void awaitAnswers() throws TimeoutException {
        Stopwatch waited = workers.stopwatch();
        boolean interrupted = false;
        try {
            while (!unanswered.isEmpty() && channel.isOpen()) {
                if (waited.hasReached(CONFIRM_TIMEOUT)) {
                    throw new TimeoutException("RabbitMQ didn't confirm within " + CONFIRM_TIMEOUT.toSeconds() + " s");
                }
                try {
                    TimeUnit.NANOSECONDS.timedWait(
                            this, waited.remaining(CONFIRM_TIMEOUT).toNanos());
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** The broker doesn't say which message exceeded its size limit, but the largest one must have. */
    private int tooLarge(List<OutboundMessage> batch) {
        ShutdownSignalException closed = channel.getCloseReason();
        if (closed == null
                || RabbitConnection.replyCode(closed) != AMQP.PRECONDITION_FAILED
                || !String.valueOf(closed.getMessage()).contains("message size")) {
            return -1;
        }
        return unanswered.stream()
                .boxed()
                .max(Comparator.comparingInt(
                        index -> requireNonNullElse(batch.get(index).body(), new byte[0]).length))
                .orElse(-1);
    }
}
