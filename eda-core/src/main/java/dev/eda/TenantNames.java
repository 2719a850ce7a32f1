package dev.eda;

import org.jspecify.annotations.Nullable;
import org.springframework.lang.Contract;
import org.springframework.util.Assert;

/**
 * Makes a tenant a part of a key or an id. Lanes, chains, receipts and rows then tell tenants apart without knowing of
 * them. The result is part of the stored format, and a name without a tenant stays as it is.
 */
@Internal
public final class TenantNames {

    /** No name has a control character. The tenant comes last, so that ids still sort by their time. */
    public static final char SEPARATOR = '\u001E';

    private static final int ROOM = Names.MAX_LENGTH - 1 - Names.MAX_TENANT_LENGTH;

    private static final String INTERNAL = "eda-internal:";

    private TenantNames() {}

    /** A tenant by which a module has its own events take turns. The application's {@link TenantContext} never sees it. */
    public static String internal(String name) {
        return INTERNAL + name;
    }

    /** The tenant as the application knows it, which is null for an {@linkplain #internal internal} one. */
    public static @Nullable String real(@Nullable String tenant) {
        return tenant == null || tenant.startsWith(INTERNAL) ? null : tenant;
    }

    /** Returns the name if one of the application's tenants may have it, and otherwise throws {@link IllegalArgumentException}. */
    public static String check(@Nullable String tenant) {
        String name = Names.checkTenant(tenant);
        if (name.startsWith(INTERNAL)) {
            throw new IllegalArgumentException("A tenant's name must not begin with " + INTERNAL);
        }
        return name;
    }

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

    /**
     * The other form, for names that are listed by tenant and must come back whole, such as those of streams. The tenant
     * comes first, so each tenant's names sort together, and before all names that have none.
     */
    public static String prefixed(@Nullable String tenant, String name) {
        if (tenant != null) {
            return SEPARATOR + tenant + SEPARATOR + name;
        }
        Assert.isTrue(!isPrefixed(name), "A name must not begin with a control character");
        return name;
    }

    public static @Nullable String tenantOfPrefixed(String stored) {
        return isPrefixed(stored) ? stored.substring(1, stored.indexOf(SEPARATOR, 1)) : null;
    }

    public static String withoutPrefix(String stored) {
        return isPrefixed(stored) ? stored.substring(stored.indexOf(SEPARATOR, 1) + 1) : stored;
    }

    private static boolean isPrefixed(String name) {
        return !name.isEmpty() && name.charAt(0) == SEPARATOR;
    }
}
