package dev.eda;

import org.jspecify.annotations.Nullable;

/** The one rule for event types, destinations, keys and ids, which every store and log line can then hold as is. */
@Internal
public final class Names {

    public static final int MAX_LENGTH = 255;

    public static final int MAX_TENANT_LENGTH = 100;

    private Names() {}

    /**
     * Returns the name if it is non-blank text of up to {@value #MAX_LENGTH} characters, with no control character.
     *
     * @param what says in the error what the name is for
     * @throws IllegalArgumentException otherwise
     */
    public static String check(String what, @Nullable String name) {
        if (name == null || name.isEmpty() || (!isVisibleAscii(name.charAt(0)) && name.isBlank())) {
            throw new IllegalArgumentException("The " + what + " must not be " + (name == null ? "null" : "blank"));
        }
        if (name.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "The " + what + " has " + name.length() + " characters, and the limit is " + MAX_LENGTH);
        }
        // Every publish comes here, and the general check would add a tenth to a delivery in this process.
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c < ' ' || c > '~') {
                checkBeyondAscii(what, name);
                break;
            }
        }
        return name;
    }

    /** The same for a tenant, whose name has to fit into a column beside a key. */
    public static String checkTenant(@Nullable String tenant) {
        String name = check("tenant", tenant);
        if (name.length() > MAX_TENANT_LENGTH) {
            throw new IllegalArgumentException(
                    "The tenant has " + name.length() + " characters, and the limit is " + MAX_TENANT_LENGTH);
        }
        return name;
    }

    private static boolean isVisibleAscii(char c) {
        return c > ' ' && c <= '~';
    }

    private static void checkBeyondAscii(String what, String name) {
        name.codePoints().forEach(c -> {
            // Half a surrogate pair has no UTF-8 form, so two different names could be stored as one.
            if (Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE) {
                throw new IllegalArgumentException(
                        "The %s holds U+%04X, a control character or half a surrogate pair".formatted(what, c));
            }
        });
    }
}
