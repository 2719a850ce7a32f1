package dev.eda.registry;

import dev.eda.EventSerializationException;
import org.springframework.util.StringUtils;

/** A value that its schema doesn't allow. It names the place and never the value, which must stay out of the log. */
public final class Misfit extends RuntimeException {

    private String path = "";

    public Misfit(String problem) {
        super(problem, null, false, false);
    }

    public static Misfit expected(String kind) {
        return new Misfit("expected " + kind);
    }

    /** Says that it is inside this field. */
    public Misfit in(String field) {
        path = path.isEmpty() ? field : field + "." + path;
        return this;
    }

    public EventSerializationException describe(String what) {
        String place =
                path.isEmpty() ? "" : " at '" + StringUtils.truncate(path, 200).replaceAll("\\p{Cntrl}", "?") + "'";
        return new EventSerializationException(what + place + ": " + getMessage());
    }
}
