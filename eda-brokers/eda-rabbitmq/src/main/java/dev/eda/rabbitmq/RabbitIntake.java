package dev.eda.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AlreadyClosedException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import dev.eda.spi.Partition;
import dev.eda.spi.Signal;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * One queue's deliveries, on a channel of their own, until the reader takes them. RabbitMQ limits them by number and not
 * by size, so beyond a budget they are left unacknowledged, and come again on a channel with a lower limit.
 */
final class RabbitIntake extends DefaultConsumer {

    private static final int MAX_PREFETCH = 1_000;

    /** Somebody else's queue may count and reorder what a closed channel returns, so little is taken ahead. */
    private static final int MAX_FOREIGN_PREFETCH = 32;

    private static final int BUDGET_BYTES = 2 << 20;

    final Topic topic;
    final Partition partition;
    final String queue;

    private final Function<String, Topic> topicOfExchange;
    private final int prefetch;
    private final Signal signal;

    private List<Fetched> waiting = new ArrayList<>();
    private long waitingBytes;
    private int largest = 1;
    private long delivered;
    private long acknowledged;
    private boolean overflowed;
    private volatile boolean cancelled;

    RabbitIntake(
            Channel channel,
            Topic topic,
            int number,
            String queue,
            Function<String, Topic> topicOfExchange,
            int prefetch,
            Signal signal) {
        super(channel);
        this.topic = topic;
        this.partition = topic.partition(number);
        this.queue = queue;
        this.topicOfExchange = topicOfExchange;
        this.prefetch = prefetch;
        this.signal = signal;
    }

    static int maxPrefetch(Topic topic) {
        return topic.isForeign() ? MAX_FOREIGN_PREFETCH : MAX_PREFETCH;
    }

    void start() {
        try {
            getChannel().basicQos(prefetch);
            getChannel().basicConsume(queue, false, this);
        } catch (IOException e) {
            close();
            throw RabbitConnection.unchecked(e);
        }
    }

    @Override
    public synchronized void handleDelivery(
            String consumerTag, Envelope envelope, AMQP.BasicProperties properties, byte[] body) {
        // It shrinks slowly, so that one large message is soon forgotten.
        largest = Math.max(largest - largest / 64, body.length);
        overflowed |= waitingBytes >= BUDGET_BYTES && !topic.isForeign();
        if (!overflowed) {
            delivered = envelope.getDeliveryTag();
            waiting.add(RabbitMessages.read(
                    topicOfExchange.apply(envelope.getExchange()), partition, delivered, properties, body));
            waitingBytes += body.length;
            if (waiting.size() == 1) {
                signal.raise();
            }
        }
    }

    @Override
    public void handleCancel(String consumerTag) {
        cancelled = true;
        signal.raise();
    }

    @Override
    public void handleShutdownSignal(String consumerTag, ShutdownSignalException cause) {
        signal.raise();
    }

    void throwIfBroken() {
        if (cancelled || !getChannel().isOpen()) {
            throw new IllegalStateException(
                    "RabbitMQ has stopped delivering from " + queue,
                    getChannel().getCloseReason());
        }
    }

    synchronized void takeAll(List<Fetched> batch) {
        if (!waiting.isEmpty()) {
            batch.addAll(waiting);
            waiting = new ArrayList<>();
            waitingBytes = 0;
        }
    }

    /** Not under the lock, since the connection's thread must never wait for a write. */
    void acknowledge(long tag) {
        synchronized (this) {
            acknowledged = tag;
        }
        try {
            getChannel().basicAck(tag, true);
        } catch (IOException e) {
            throw RabbitConnection.unchecked(e);
        }
    }

    /** Whether the broker may soon have to wait for acknowledgements. */
    synchronized boolean isShortOfCredit() {
        return 2 * (delivered - acknowledged) >= prefetch || overflowed;
    }

    /** The limit that would suit the recent messages, if it is worth a new channel and none of them is running. */
    synchronized OptionalInt betterPrefetch() {
        int fitting = Math.max(1, Math.min(maxPrefetch(topic), BUDGET_BYTES / largest));
        return delivered == acknowledged && (overflowed || (delivered > 0 && fitting > 4 * prefetch))
                ? OptionalInt.of(overflowed ? Math.min(fitting, Math.max(1, prefetch / 2)) : fitting)
                : OptionalInt.empty();
    }

    /** The second call's answer comes after any delivery that was on its way when the first was answered. */
    boolean isDrained() {
        try {
            for (int call = 0; call < 2; call++) {
                if (getChannel().queueDeclarePassive(queue).getMessageCount() > 0) {
                    return false;
                }
            }
        } catch (IOException | AlreadyClosedException e) {
            return false;
        }
        synchronized (this) {
            return waiting.isEmpty() && !overflowed;
        }
    }

    /** Closing returns what is unacknowledged before another consumer becomes active, which cancelling wouldn't. */
    void close() {
        RabbitConnection.closeQuietly(getChannel());
    }
}
