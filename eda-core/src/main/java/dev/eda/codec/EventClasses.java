package dev.eda.codec;

import java.util.List;

/** A bean that finds the {@link dev.eda.EdaEvent} classes in the application's own packages. */
@FunctionalInterface
public interface EventClasses {

    List<EventClass> all();

    /** The classes in those packages that extend this one, directly or not. */
    default List<Class<?>> subclassesOf(Class<?> type) {
        return List.of();
    }
}
