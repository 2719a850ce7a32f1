package dev.eda.webhooks.outgoing.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules as pure functions. Nothing here asks a name server or opens a connection. */
class AddressTests {
    private static final Networks DEFAULT = new Networks(List.of());

    private static InetAddress address(String text) {
        return Networks.literal(text).orElseThrow();
    }

    private static FilteringResolver resolver(Networks networks, boolean https, InetAddress... answer) {
        return new FilteringResolver(host -> answer, networks, https);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.0.0.0/8",
                "10.0.0.0/8",
                "100.64.0.0/10",
                "127.0.0.0/8",
                "169.254.0.0/16",
                "172.16.0.0/12",
                "192.0.0.0/24",
                "192.0.2.0/24",
                "192.88.99.0/24",
                "192.168.0.0/16",
                "198.18.0.0/15",
                "198.51.100.0/24",
                "203.0.113.0/24",
                "224.0.0.0/4",
                "240.0.0.0/4",
                "::/128",
                "::1/128",
                "::/96",
                "64:ff9b::/96",
                "64:ff9b:1::/48",
                "100::/64",
                "2001::/32",
                "2001:db8::/32",
                "2002::/16",
                "3fff::/20",
                "5f00::/16",
                "fc00::/7",
                "fe80::/10",
                "fec0::/10",
                "ff00::/8"
            })
    void noAddressOfASpecialRangeIsPublic(String range) throws UnknownHostException {
        byte[] start = address(range.split("/", 2)[0]).getAddress();
        Random random = new Random(range.hashCode());
        for (int sample = 0; sample < 100; sample++) {
            byte[] bytes = start.clone();
            for (int bit = Integer.parseInt(range.split("/", 2)[1]); bit < 8 * bytes.length; bit++) {
                if (sample == 1 || (sample > 1 && random.nextBoolean())) {
                    bytes[bit / 8] |= (byte) (0x80 >> (bit % 8));
                }
            }
            InetAddress address = InetAddress.getByAddress(bytes);
            assertThat(DEFAULT.allows(address, true)).as(address.toString()).isFalse();
        }
    }

    @Test
    void aConnectionGetsOnlyTheAddressesThatPass() throws UnknownHostException {
        InetAddress mapped =
                Inet6Address.getByAddress("host", HexFormat.of().parseHex("00000000000000000000ffff0a000001"), -1);
        InetAddress[] all = {address("10.0.0.1"), address("172.32.0.1"), mapped, address("2a00::1"), address("fd00::1")
        };

        assertThat(resolver(DEFAULT, true, all).resolve("host")).containsExactly(all[1], all[3]);
        assertThat(resolver(new Networks(List.of("10.0.0.0/8")), false, all).resolve("host"))
                .containsExactly(all[0], mapped);
        assertThat(resolver(new Networks(List.of("::/0")), false, all).resolve("host"))
                .containsExactly(all[3], all[4]);
        assertThatThrownBy(() -> resolver(DEFAULT, false, all).resolve("host")).hasMessageContaining("HTTPS");
        assertThatThrownBy(() -> resolver(DEFAULT, true, mapped).resolve("host"))
                .hasMessage("The host has no public address");
    }

    @ParameterizedTest
    @CsvSource({
        "example.com/hook, https://",
        "http://example.com, https://",
        "https://, host",
        "https://a:b@example.com, password",
        "https://example.com/#a, #",
        "https://example.com:70000, port",
        "https://example.com/a b, malformed",
        "https://LOCALHOST./, public",
        "https://10.0.0.1, public",
        "https://[::1]:8443, public",
        "https://[::ffff:10.0.0.1], public",
        "https://2130706433, usual form",
        "https://010.0.0.1, usual form"
    })
    void aUrlThatCannotWorkIsRefused(String url, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Urls(DEFAULT).check(url))
                .withMessageContaining(cause);
    }

    @Test
    void aUrlIsTakenAsPeopleWriteIt() {
        assertThat(new Urls(DEFAULT).check(" HTTPS://Bücher.Example:8443/Hé?a=%20 "))
                .isEqualTo("https://xn--bcher-kva.example:8443/H%C3%A9?a=%20");
    }

    @ParameterizedTest
    @ValueSource(strings = {"intranet", "10.0.0.0/33", "10.0/8", "10.0.0.0/x"})
    void aMalformedRangeIsRefused(String range) {
        assertThatIllegalArgumentException().isThrownBy(() -> new Networks(List.of(range)));
    }
}
