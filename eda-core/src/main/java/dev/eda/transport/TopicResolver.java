package dev.eda.transport;

import java.util.List;
import java.util.Optional;

/** The engine's rules for names and for the wire format, which a {@link History} and a {@link GroupAdmin} need. Thread-safe. */
public interface TopicResolver {

    /** Returns the destination's topic, which is created if it is missing and that is allowed. Otherwise it throws. */
    Topic ready(String destination);

    /** Returns the destination's topic if it exists. */
    Optional<Topic> find(String destination);

    /** Lists the existing topics of the namespace's destinations and of the configured ones. */
    List<Topic> all();

    /** Lists the topics that the group may have joined, which are {@link #all} and the one for its replays. */
    List<Topic> allOf(String group);

    /** Reads the wire format. A message that makes no sense becomes a dead letter, so it throws only while a schema registry is down. */
    List<Received> decode(List<InboundMessage> batch);
}
