package dev.eda.spi;

import dev.eda.Names;
import java.util.Optional;

/**
 * A destination that belongs to one listener of one group. No other listener hears it, and its events are parked if
 * that listener is missing. All mailboxes use the provider of the destination {@value #ROOT}.
 */
public record Mailbox(String group, String listenerId) {

    public static final String ROOT = "eda-mailbox";
    private static final String PREFIX = ROOT + "/";

    public static boolean isMailbox(String destination) {
        return destination.startsWith(PREFIX);
    }

    public static Optional<Mailbox> of(String destination) {
        int slash = destination.indexOf('/', PREFIX.length());
        return isMailbox(destination) && slash > 0
                ? Optional.of(
                        new Mailbox(destination.substring(PREFIX.length(), slash), destination.substring(slash + 1)))
                : Optional.empty();
    }

    public String destination() {
        return Names.check("group and listener id together", groupPrefix() + listenerId);
    }

    /** Whether that destination is a mailbox of the same group. */
    public boolean isBeside(String destination) {
        return destination.startsWith(groupPrefix());
    }

    private String groupPrefix() {
        return PREFIX + group.replace("/", "%2F") + "/";
    }
}
