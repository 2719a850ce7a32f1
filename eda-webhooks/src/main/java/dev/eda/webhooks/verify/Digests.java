package dev.eda.webhooks.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** SHA-256, for body hashes and receipts. */
public final class Digests {

    private Digests() {}

    public static byte[] sha256(List<byte[]> parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            parts.forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    /** 128 bits as 22 characters, from texts that are kept apart by their lengths. */
    public static String name(String... texts) {
        StringBuilder joined = new StringBuilder();
        for (String text : texts) {
            joined.append(text.length()).append(':').append(text);
        }
        byte[] digest = sha256(List.of(joined.toString().getBytes(UTF_8)));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(digest, 16));
    }

    /** A {@link #name} as a UUID of version 8, which RFC 9562 leaves to the application. */
    public static UUID asUuid(String name) {
        ByteBuffer bits = ByteBuffer.wrap(Base64.getUrlDecoder().decode(name));
        return new UUID((bits.getLong() & ~0xF000L) | 0x8000, (bits.getLong() >>> 2) | Long.MIN_VALUE);
    }
}
