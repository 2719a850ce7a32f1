package dev.eda.relay;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.spi.Cron;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.function.BiFunction;

/** Makes the stored event of a cron timer into the event for one of its times. */
public record CronEvents(EventSerializer serializer) implements BiFunction<Message, Instant, Message> {

    @Override
    public Message apply(Message template, Instant time) {
        try {
            EventEnvelope event = Cron.eventAt(serializer.deserialize(template.body()), time);
            return Message.of(event, serializer.serialize(event));
        } catch (EventSerializationException e) {
            // It must not hold up the other timers. Its listeners can't read it either, and make a dead letter of it.
            return template;
        }
    }
}
