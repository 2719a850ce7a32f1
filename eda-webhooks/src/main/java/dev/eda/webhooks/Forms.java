package dev.eda.webhooks;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.Optional;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StringUtils;

/** Reads {@code application/x-www-form-urlencoded} text. Spring's reader takes only a whole HTTP message. */
final class Forms {

    private Forms() {}

    static Optional<MultiValueMap<String, String>> parse(String text, Charset charset) {
        MultiValueMap<String, String> fields = new LinkedMultiValueMap<>();
        try {
            for (String pair : StringUtils.tokenizeToStringArray(text, "&", false, true)) {
                String[] parts = pair.split("=", 2);
                fields.add(
                        URLDecoder.decode(parts[0], charset),
                        parts.length == 1 ? "" : URLDecoder.decode(parts[1], charset));
            }
            return Optional.of(fields);
        } catch (IllegalArgumentException badEscape) {
            return Optional.empty();
        }
    }
}
