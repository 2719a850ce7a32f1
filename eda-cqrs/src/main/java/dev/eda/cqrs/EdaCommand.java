package dev.eda.cqrs;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.cqrs.channel.Channels;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/** Names a command. For an aggregate's, {@link EventKey} marks the aggregate's id. */
@Documented
@EdaEvent(type = "command", destination = Channels.COMMANDS)
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface EdaCommand {

    /** The type by which it is routed, such as {@code account.withdraw}. */
    @AliasFor(annotation = EdaEvent.class, attribute = "type")
    String value();

    /** As {@link EdaEvent#version()}. */
    @AliasFor(annotation = EdaEvent.class)
    int version() default 1;
}
