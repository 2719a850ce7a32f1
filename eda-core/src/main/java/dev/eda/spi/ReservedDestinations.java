package dev.eda.spi;

import dev.eda.DeadLettered;
import java.util.Map;

/**
 * The destinations that the wire format reserves. Every application has to know them, whichever modules it has, since
 * it shares its namespace with others. Only a listener that names one hears it.
 */
public final class ReservedDestinations {

    private enum Use {
        LASTING,
        /** Its messages are of use for seconds only. */
        SHORT_LIVED,
        /** Its messages belong with other state of their application's group. */
        BOUND_TO_GROUP
    }

    private static final Map<String, Use> USES = Map.of(
            DeadLettered.DESTINATION,
            Use.LASTING,
            "eda-commands",
            Use.LASTING,
            "eda-queries",
            Use.SHORT_LIVED,
            "eda-replies",
            Use.SHORT_LIVED,
            "eda-deadlines",
            Use.BOUND_TO_GROUP);

    private ReservedDestinations() {}

    public static boolean contains(String destination) {
        return USES.containsKey(destination) || Mailbox.isMailbox(destination);
    }

    public static boolean isShortLived(String destination) {
        return USES.get(destination) == Use.SHORT_LIVED;
    }

    public static boolean isBoundToGroup(String destination) {
        return USES.get(destination) == Use.BOUND_TO_GROUP || Mailbox.isMailbox(destination);
    }
}
