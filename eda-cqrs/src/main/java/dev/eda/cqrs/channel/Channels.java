package dev.eda.cqrs.channel;

import dev.eda.spi.ReservedDestinations;

/** The {@linkplain ReservedDestinations reserved destinations} of this module's messages. */
public final class Channels {

    public static final String COMMANDS = "eda-commands";
    public static final String QUERIES = "eda-queries";
    public static final String REPLIES = "eda-replies";
    public static final String DEADLINES = "eda-deadlines";

    private Channels() {}
}
