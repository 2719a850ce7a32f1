package dev.eda.spi;

import dev.eda.EventEnvelope;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A broker, as the relay of its outbox sees it. */
public interface Uplink {

    long maxEventSize();

    /** Throws {@link IllegalArgumentException} if the broker could never take the event. Any thread may ask. */
    void check(EventEnvelope event);

    /** Says that this instance is the relay now, and that another may have been until now. */
    void takeOver();

    /** Returns the messages that have to stay in the outbox. The others are confirmed, or parked as refused. */
    List<Unsent> send(List<Message> batch);

    /** Whether a refused event has been replayed or discarded, and awaits {@link #resend}. Any thread may ask. */
    boolean hasReplays();

    /** Sends replayed events of these destinations, and those behind them. Returns the failures by destination. */
    Map<String, Throwable> resend(Predicate<String> destinations);

    /**
     * Tries whether a failing destination works again, with its oldest message. Any thread may call it.
     *
     * @return whether the message was sent; if not, it is one for {@link #send} to deal with
     * @throws RuntimeException if the destination still fails
     */
    boolean probe(Message oldest);
}
