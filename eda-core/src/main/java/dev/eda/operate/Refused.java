package dev.eda.operate;

/** An operation can't be carried out as things stand. The message is EDA's own, and safe to show. */
public final class Refused extends IllegalStateException {

    public Refused(String message) {
        super(message);
    }
}
