package dev.eda.webhooks.verify;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Algorithms in which the configured secret is the sender's public key. */
public enum PublicKeySignature implements Algorithm {
    /** The key is {@code whpk_} and Base64 of 32 bytes, which the JDK wants behind RFC 8410's fixed header. */
    ED25519("Ed25519", "Ed25519", "302a300506032b6570032100", "whpk_ followed by Base64 of the 32-byte public key"),
    /** The key is Base64 of an X.509 SubjectPublicKeyInfo. */
    ECDSA_SHA256("SHA256withECDSA", "EC", "", "the verification key, which is Base64 of a public EC key");

    private final String signature;
    private final String keyType;
    private final String keyHeader;
    private final String keyForm;

    PublicKeySignature(String signature, String keyType, String keyHeader, String keyForm) {
        this.signature = signature;
        this.keyType = keyType;
        this.keyHeader = keyHeader;
        this.keyForm = keyForm;
    }

    @Override
    public boolean verifies(List<byte[]> content, List<byte[]> signatures, String secret)
            throws GeneralSecurityException {
        PublicKey key = publicKey(secret);
        for (byte[] given : signatures) {
            Signature verifier = Signature.getInstance(signature);
            verifier.initVerify(key);
            if (isGood(update(verifier, content), given)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public byte[] sign(List<byte[]> content, String secret) throws GeneralSecurityException {
        Signature signer = Signature.getInstance(signature);
        byte[] key = keyBytes(secret);
        // Standard Webhooks' libraries write Ed25519's 32-byte seed, and some add the public key after it.
        KeySpec spec = this == ED25519 && (key.length == 32 || key.length == 64)
                ? new EdECPrivateKeySpec(NamedParameterSpec.ED25519, Arrays.copyOf(key, 32))
                : new PKCS8EncodedKeySpec(key);
        signer.initSign(KeyFactory.getInstance(keyType).generatePrivate(spec));
        return update(signer, content).sign();
    }

    private static boolean isGood(Signature verifier, byte[] given) {
        try {
            return verifier.verify(given);
        } catch (SignatureException malformed) {
            return false;
        }
    }

    private static Signature update(Signature signature, List<byte[]> content) throws SignatureException {
        for (byte[] part : content) {
            signature.update(part);
        }
        return signature;
    }

    private PublicKey publicKey(String secret) throws NoSuchAlgorithmException {
        byte[] encoded = HexFormat.of().parseHex(keyHeader + HexFormat.of().formatHex(keyBytes(secret)));
        try {
            return KeyFactory.getInstance(keyType).generatePublic(new X509EncodedKeySpec(encoded));
        } catch (InvalidKeySpecException e) {
            throw new IllegalArgumentException("Use " + keyForm);
        }
    }

    /** Keys are often pasted as PEM. */
    private byte[] keyBytes(String secret) {
        return Encoding.BASE64
                .decode(secret.replaceAll("^wh[ps]k_|-----[A-Z ]+-----|\\s", ""))
                .orElseThrow(() -> new IllegalArgumentException("Use " + keyForm));
    }
}
