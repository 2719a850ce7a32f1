package dev.eda.webhooks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StringUtils;

/** Reads {@code application/x-www-form-urlencoded} text. Spring's reader takes only a whole HTTP message. */
final class Forms {

    private Forms() {}

    /** Returns nothing if an escape is malformed, or the bytes aren't text in that charset. */
    static Optional<MultiValueMap<String, String>> parse(byte[] form, Charset charset) {
        MultiValueMap<String, String> fields = new LinkedMultiValueMap<>();
        try {
            for (String pair : StringUtils.tokenizeToStringArray(new String(form, ISO_8859_1), "&", false, true)) {
                String[] parts = pair.split("=", 2);
                fields.add(decode(parts[0], charset), parts.length == 1 ? "" : decode(parts[1], charset));
            }
            return Optional.of(fields);
        } catch (IllegalArgumentException | CharacterCodingException malformed) {
            return Optional.empty();
        }
    }

    /** {@link URLDecoder} would replace invalid bytes silently, so it only unescapes them, one character for each. */
    private static String decode(String escaped, Charset charset) throws CharacterCodingException {
        byte[] bytes = URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1);
        return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    }
}
