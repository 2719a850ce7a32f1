package dev.eda.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The JDK's AES-256-GCM. A message is a random nonce, the ciphertext and the tag. */
final class Aes {

    static final int KEY_BYTES = 32;

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Finding a cipher takes longer than using it on a short value. */
    private static final ThreadLocal<@Nullable Cipher> CIPHER = new ThreadLocal<>();

    private Aes() {}

    static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** The label isn't part of the result, and has to be the same for decrypting. */
    static byte[] encrypt(byte[] key, String label, byte[] clear) {
        byte[] message = Arrays.copyOf(random(NONCE_BYTES), NONCE_BYTES + clear.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, key, label, message).doFinal(clear, 0, clear.length, message, NONCE_BYTES);
            return message;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM can't encrypt with AES-256-GCM", e);
        }
    }

    /** Throws {@link IllegalArgumentException} if the message or its label has been changed, or the key is another. */
    static byte[] decrypt(byte[] key, String label, byte[] message) {
        Assert.isTrue(message.length >= NONCE_BYTES + TAG_BYTES, "The encrypted value has been cut short");
        try {
            return cipher(Cipher.DECRYPT_MODE, key, label, message)
                    .doFinal(message, NONCE_BYTES, message.length - NONCE_BYTES);
        } catch (AEADBadTagException e) {
            throw new IllegalArgumentException("The encrypted value has been changed since it was written", e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM can't decrypt with AES-256-GCM", e);
        }
    }

    private static Cipher cipher(int mode, byte[] key, String label, byte[] message) throws GeneralSecurityException {
        Cipher cipher = CIPHER.get();
        if (cipher == null) {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
            CIPHER.set(cipher);
        }
        cipher.init(
                mode,
                new SecretKeySpec(key, "AES"),
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, message, 0, NONCE_BYTES));
        cipher.updateAAD(label.getBytes(UTF_8));
        return cipher;
    }
}
