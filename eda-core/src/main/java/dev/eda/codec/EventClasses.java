package dev.eda.codec;

import java.util.List;

/** A bean that finds the {@link dev.eda.EdaEvent} classes in the application's own packages. */
@FunctionalInterface
public interface EventClasses {

    List<EventClass> all();
}
