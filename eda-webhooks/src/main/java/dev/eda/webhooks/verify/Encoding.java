package dev.eda.webhooks.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;

/** How a signature is written. */
public enum Encoding {
    HEX,
    BASE64,
    /** For a header that is the secret itself. */
    TEXT;

    Optional<byte[]> decode(String text) {
        try {
            return Optional.of(
                    switch (this) {
                        case HEX -> HexFormat.of().parseHex(text);
                        case BASE64 ->
                            Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
                        case TEXT -> text.getBytes(UTF_8);
                    });
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    String encode(byte[] bytes) {
        return switch (this) {
            case HEX -> HexFormat.of().formatHex(bytes);
            case BASE64 -> Base64.getEncoder().encodeToString(bytes);
            case TEXT -> new String(bytes, UTF_8);
        };
    }
}
