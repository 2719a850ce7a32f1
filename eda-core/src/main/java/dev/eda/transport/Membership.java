package dev.eda.transport;

import dev.eda.EdaListener;

/**
 * With whom a listener shares its events.
 *
 * @param group the group, whose instances get each event once between them
 * @param start where the group begins if it is new
 * @param broadcast whether this instance reads everything by itself instead, from now on
 */
public record Membership(String group, EdaListener.Start start, boolean broadcast) {

    public static final Membership BROADCAST = new Membership("broadcast", EdaListener.Start.LATEST, true);

    public static Membership of(String group) {
        return new Membership(group, EdaListener.Start.EARLIEST, false);
    }
}
