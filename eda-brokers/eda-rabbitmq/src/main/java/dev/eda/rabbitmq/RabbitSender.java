package dev.eda.rabbitmq;

import dev.eda.transport.OutboundMessage;
import dev.eda.transport.SendFailure;
import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.springframework.util.Assert;

/** Publishes with confirms. Each caller has a channel to itself, since one bad message closes the channel. Thread-safe. */
final class RabbitSender {

    private final RabbitConnection connection;
    private final Deque<ConfirmingChannel> idle = new ConcurrentLinkedDeque<>();

    /** Callers beyond this wait, and so can't use up the connection's channels. */
    private final Semaphore channels = new Semaphore(128);

    RabbitSender(RabbitConnection connection) {
        this.connection = connection;
    }

    List<SendFailure> send(List<OutboundMessage> batch) {
        channels.acquireUninterruptibly();
        try {
            String alarm = connection.blockedBy();
            Assert.state(alarm == null, () -> "RabbitMQ takes no messages for now: " + alarm);
            ConfirmingChannel channel = take();
            List<SendFailure> unsent = channel.send(batch);
            idle.push(channel);
            return unsent;
        } catch (IOException e) {
            throw RabbitConnection.unchecked(e);
        } catch (TimeoutException e) {
            // Closing only the channel would wait for an answer from the broker too.
            connection.close();
            throw RabbitConnection.unchecked(e);
        } finally {
            channels.release();
        }
    }

    private ConfirmingChannel take() throws IOException {
        for (ConfirmingChannel channel = idle.poll(); channel != null; channel = idle.poll()) {
            if (channel.isOpen()) {
                return channel;
            }
        }
        ConfirmingChannel fresh = new ConfirmingChannel(connection.open(), connection.workers());
        // After a call's reply, the client's reading thread takes that channel's lock. A write that got the
        // lock first and met an alarm would keep it from ever reading of the alarm. A reply on another
        // channel shows that it is past that.
        return connection.call(other -> {
            other.basicQos(0);
            return fresh;
        });
    }
}
