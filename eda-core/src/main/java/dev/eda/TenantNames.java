package dev.eda;

import org.jspecify.annotations.Nullable;
import org.springframework.lang.Contract;

/**
 * Makes a tenant a part of a key or an id. Lanes, chains, receipts and rows then tell tenants apart without knowing of
 * them. The result is part of the stored format, and a name without a tenant stays as it is.
 */
@Internal
public final class TenantNames {

    /** No name has a control character. The tenant comes last, so that ids still sort by their time. */
    public static final char SEPARATOR = '\u001E';

    private static final int ROOM = Names.MAX_LENGTH - 1 - Names.MAX_TENANT_LENGTH;

    private TenantNames() {}

    /** The result has at most {@value Names#MAX_LENGTH} characters, so a long name is replaced by its digest. */
    @Contract("_, !null -> !null")
    public static @Nullable String qualify(@Nullable String tenant, @Nullable String name) {
        return tenant == null || name == null ? name : fitting(name) + SEPARATOR + tenant;
    }

    /** How this name begins once it is qualified, whichever the tenant. */
    public static String prefixOf(String name) {
        return fitting(name) + SEPARATOR;
    }

    private static String fitting(String name) {
        return name.length() <= ROOM ? name : Digest.of(name);
    }

    public static @Nullable String tenantOf(String qualified) {
        int at = qualified.indexOf(SEPARATOR);
        return at < 0 ? null : qualified.substring(at + 1);
    }

    /** The name without its tenant, or the digest of a long one. */
    @Contract("!null -> !null")
    public static @Nullable String nameOf(@Nullable String qualified) {
        int at = qualified == null ? -1 : qualified.indexOf(SEPARATOR);
        return qualified == null || at < 0 ? qualified : qualified.substring(0, at);
    }

    public static String idOf(EventEnvelope event) {
        return qualify(event.tenant(), event.eventId());
    }

    /** The event's partition key. */
    public static @Nullable String keyOf(EventEnvelope event) {
        MessageKey key = event.key();
        return key == null ? null : qualify(event.tenant(), key.partitionKey());
    }
}
