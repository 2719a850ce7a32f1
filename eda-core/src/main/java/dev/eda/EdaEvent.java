package dev.eda;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/** Gives an event class the names under which it is stored and sent, so that the class itself can be renamed. */
@Documented
@Reflective(ListenerReflectiveProcessor.class)
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface EdaEvent {

    /** The event type, such as {@code order.placed}. */
    String type();

    /** Where the event goes. Events keep their order within one destination and key. */
    String destination() default "events";

    /** Types under which this event was published before. Listeners get such events under {@link #type()}. */
    String[] aliases() default {};

    /** The version of the payload's shape. Raise it together with adding an {@link Upcaster}. */
    int version() default 1;
}
