package dev.eda.webhooks.outgoing.web;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.boot.http.client.InetAddressFilter;

/** The addresses that may be called: public ones over HTTPS, and the allowed networks over plain HTTP too. */
public final class Networks {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern LITERAL =
            Pattern.compile(OCTET + "(\\." + OCTET + "){3}|[\\p{XDigit}]*:[\\p{XDigit}:.]+");

    /** All that is public in IPv6 is in 2000::/3, which rules out the forms that wrap an IPv4 address. */
    private static final InetAddressFilter PUBLIC = InetAddressFilter.externalAddresses()
            .and(InetAddressFilter.adapt(address -> !(address instanceof Inet6Address))
                    .or("2000::/3"))
            .andNot("3fff::/20");

    private final InetAddressFilter allowed;
    private final boolean hasAllowed;

    /** Each range is an address, with or without a prefix length. Any other text throws {@link IllegalArgumentException}. */
    public Networks(List<String> ranges) {
        InetAddressFilter all = InetAddressFilter.none();
        for (String range : ranges) {
            InetAddress start = literal(range.split("/", 2)[0])
                    .orElseThrow(() -> new IllegalArgumentException("'" + range + "' isn't a range"));
            all = all.or(InetAddressFilter.adapt(address -> address.getClass() == start.getClass())
                    .and(range));
        }
        this.allowed = all;
        this.hasAllowed = !ranges.isEmpty();
    }

    public boolean allows(InetAddress address, boolean https) {
        InetAddress plain = unwrapped(address);
        return allowed.matches(plain) || (https && PUBLIC.matches(plain));
    }

    boolean allowsAnyPlainHttp() {
        return hasAllowed;
    }

    /** The JDK turns an IPv4-mapped address into IPv4, though not where it comes from a name server. */
    private static InetAddress unwrapped(InetAddress address) {
        try {
            return InetAddress.getByAddress(address.getAddress());
        } catch (UnknownHostException e) {
            throw new IllegalStateException("An address has 4 or 16 bytes", e);
        }
    }

    /** Nothing unless the text is an address in its usual form. It asks no name server. */
    static Optional<InetAddress> literal(String text) {
        try {
            return LITERAL.matcher(text).matches()
                    ? Optional.of(InetAddress.getByName(text.contains(":") ? "[" + text + "]" : text))
                    : Optional.empty();
        } catch (UnknownHostException malformed) {
            return Optional.empty();
        }
    }
}
