package dev.eda.codec;

import dev.eda.EventSerializationException;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Searches one payload for an object that is written without some of its data. It needn't read anything back. */
final class MissingData {

    private final Function<Class<?>, JsonForm> forms;
    private @Nullable Set<Object> seen;

    MissingData(Function<Class<?>, JsonForm> forms) {
        this.forms = forms;
    }

    /** Throws {@link EventSerializationException}, naming the field. */
    void refuseIn(String path, @Nullable Object value) {
        if (value == null || value instanceof String || value instanceof Number || value instanceof Boolean) {
            return;
        }
        if (value instanceof Map<?, ?> map) {
            refuseIn(path, map.values());
        } else if (value instanceof Object[] array) {
            refuseIn(path, Arrays.asList(array));
        } else if (value instanceof Optional<?> optional) {
            refuseIn(path, optional.orElse(null));
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                refuseIn(path, element);
            }
        } else {
            refuseInFields(path, value, forms.apply(value.getClass()));
        }
    }

    private void refuseInFields(String path, Object value, JsonForm form) {
        if (seen == null) {
            seen = Collections.newSetFromMap(new IdentityHashMap<>(4));
        }
        if (!form.byProperties() || !seen.add(value)) {
            return;
        }
        Field missing = form.lostField();
        if (missing != null) {
            throw new EventSerializationException(
                    path + " holds a " + value.getClass().getName() + ", whose field '"
                            + missing.getName()
                            + "' wouldn't be written. Give it an accessor, or leave it out with transient or @JsonIgnore.");
        }
        for (Field field : form.fields()) {
            if (!form.unwritten().contains(field) && field.trySetAccessible()) {
                refuseIn(path + "." + field.getName(), ReflectionUtils.getField(field, value));
            }
        }
    }
}
