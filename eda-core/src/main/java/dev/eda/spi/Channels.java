package dev.eda.spi;

import dev.eda.DeadLettered;

/** The destinations of messages that aren't events. Only a listener that names one hears it. */
public final class Channels {

    public static final String COMMANDS = "eda-commands";
    public static final String QUERIES = "eda-queries";
    public static final String REPLIES = "eda-replies";
    public static final String DEADLINES = "eda-deadlines";

    private Channels() {}

    public static boolean isPrivate(String destination) {
        return Mailbox.isMailbox(destination)
                || destination.equals(COMMANDS)
                || destination.equals(DEADLINES)
                || destination.equals(DeadLettered.DESTINATION)
                || isFleeting(destination);
    }

    /** Whether its messages are of use for seconds only. */
    public static boolean isFleeting(String destination) {
        return destination.equals(QUERIES) || destination.equals(REPLIES);
    }
}
