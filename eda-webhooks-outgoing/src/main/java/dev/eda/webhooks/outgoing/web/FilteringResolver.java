package dev.eda.webhooks.outgoing.web;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.apache.hc.client5.http.DnsResolver;

/** Gives a connection only the addresses that may be called, so a name can't change between the check and the use. */
record FilteringResolver(Lookup lookup, Networks networks, boolean https) implements DnsResolver {
    interface Lookup {
        InetAddress[] addressesOf(String host) throws UnknownHostException;
    }

    /** The host exists, and none of its addresses may be called. */
    static final class RefusedException extends UnknownHostException {
        private static final long serialVersionUID = 1;

        RefusedException(String message) {
            super(message);
        }
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        InetAddress[] passed = Arrays.stream(lookup.addressesOf(host))
                .filter(address -> networks.allows(address, https))
                .toArray(InetAddress[]::new);
        if (passed.length == 0) {
            throw new RefusedException(
                    https ? "The host has no public address" : "The host may only be called over HTTPS");
        }
        return passed;
    }

    @Override
    public String resolveCanonicalHostname(String host) {
        return host;
    }
}
