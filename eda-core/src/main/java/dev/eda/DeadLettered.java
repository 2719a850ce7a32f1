package dev.eda;

/**
 * Says that a listener of this application has given up on an event. Only listeners that take this class hear it, and
 * their own dead letters make no second one. It has the failed event's headers, and that event as its cause. With a
 * database it is published in the commit that makes the dead letter.
 *
 * @param group the application's group
 * @param listenerId the listener that failed
 * @param deadLetterId by which {@link DeadLetters} finds the failed event, replays it or discards it
 * @param eventId the failed event's
 * @param eventType the failed event's
 * @param exceptionClass the name of the last exception's class
 * @param exceptionMessage its message, cut at 4,000 characters
 * @param attempts how many times the listener was tried
 */
@EdaEvent(type = DeadLettered.TYPE, destination = DeadLettered.DESTINATION)
public record DeadLettered(
        String group,
        String listenerId,
        String deadLetterId,
        String eventId,
        String eventType,
        String exceptionClass,
        String exceptionMessage,
        int attempts) {

    public static final String TYPE = "eda.dead-lettered";
    public static final String DESTINATION = "eda-dead-lettered";
}
