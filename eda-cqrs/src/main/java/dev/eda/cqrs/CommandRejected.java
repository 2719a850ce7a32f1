package dev.eda.cqrs;

import dev.eda.EdaEvent;
import java.util.Map;

/**
 * Published when a command is rejected and no caller is waiting to hear of it.
 *
 * @param command its payload
 */
@EdaEvent(type = CommandRejected.TYPE, destination = CommandRejected.DESTINATION)
public record CommandRejected(String type, int version, String id, String reason, Map<String, Object> command) {

    public static final String TYPE = "eda.command-rejected";
    public static final String DESTINATION = "eda-rejections";
}
