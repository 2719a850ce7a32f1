package dev.eda.cqrs.model;

import org.springframework.core.MethodParameter;

/** Supplies the parameters of handlers that ask for a bean. */
@FunctionalInterface
public interface Beans {

    Object resolve(MethodParameter parameter);
}
