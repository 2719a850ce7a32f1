package dev.eda.listener;

import dev.eda.spi.Subscriber;

/** A bean that feeds some beans' listeners itself, so that the bus doesn't. */
public interface ListenerHost {

    /** Returns whether it takes the listeners of a bean of this class. */
    boolean adopts(Class<?> beanType, Subscriber listeners);
}
