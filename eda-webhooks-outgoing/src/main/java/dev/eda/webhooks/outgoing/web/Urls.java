package dev.eda.webhooks.outgoing.web;

import java.net.IDN;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.Assert;

/** Refuses the URLs that can be seen never to work. A name's addresses are judged later, at each connection. */
public record Urls(Networks networks) {
    private static final int MAX_LENGTH = 2_000;
    private static final Pattern PARTS = Pattern.compile("(?is)(https?)://([^/?#]*)([^#]*)(#.*)?");

    /** Returns the URL as it is called. The errors don't quote it, since it may hold a credential. */
    public String check(String given) {
        Matcher parts = PARTS.matcher(given.strip());
        Assert.isTrue(given.length() <= MAX_LENGTH, "The URL is longer than " + MAX_LENGTH + " characters");
        Assert.isTrue(parts.matches(), "The URL must begin with https://");
        Assert.isTrue(!parts.group(2).isEmpty(), "The URL has no host");
        Assert.isTrue(
                !parts.group(2).contains("@"), "The URL must hold no user or password. Use an Authorization header.");
        Assert.isTrue(parts.group(4) == null, "The URL must have no #, since what follows it is never sent");
        URI url = parse(parts.group(1).toLowerCase(Locale.ROOT), parts.group(2), parts.group(3));
        Assert.isTrue(url.getPort() != 0 && url.getPort() <= 65_535, "The URL's port must be from 1 to 65535");
        checkHost(url.getHost().replaceAll("^\\[|]$|\\.$", ""), url.getScheme().equals("https"));
        return url.toASCIIString();
    }

    private static URI parse(String scheme, String authority, String rest) {
        try {
            String[] hostAndPort = authority.toLowerCase(Locale.ROOT).split("(?=:)", 2);
            hostAndPort[0] = IDN.toASCII(hostAndPort[0]);
            URI url = new URI(scheme + "://" + String.join("", hostAndPort) + rest).parseServerAuthority();
            Assert.isTrue(url.getHost() != null, "It has no host");
            return url;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("The URL is malformed: " + e.getReason());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The URL's host is missing or malformed");
        }
    }

    private void checkHost(String host, boolean https) {
        Optional<InetAddress> address =
                host.matches("(.*\\.)?localhost") ? Networks.literal("127.0.0.1") : Networks.literal(host);
        // Resolvers disagree on forms such as 0x7f.1, and on an address with a zone.
        Assert.isTrue(
                address.isPresent() || !host.matches(".*:.*|(.*\\.)?(\\d+|0x\\p{XDigit}*)"),
                "The URL's host must be a name, or an address in its usual form");
        Assert.isTrue(
                address.isEmpty() || networks.allows(address.get(), true), "The URL's host isn't a public address");
        Assert.isTrue(
                https || address.map(known -> networks.allows(known, false)).orElse(networks.allowsAnyPlainHttp()),
                "The URL must begin with https://");
    }
}
