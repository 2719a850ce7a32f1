package dev.eda.webhooks.verify;

import java.security.GeneralSecurityException;
import java.util.List;

/** The cryptography of a scheme. A secret of the wrong form throws {@link IllegalArgumentException}. */
public interface Algorithm {

    /** Whether any of the signatures is good. */
    boolean verifies(List<byte[]> content, List<byte[]> signatures, String secret) throws GeneralSecurityException;

    /** Signs; where verifying takes a public key, this takes the private one, as Base64 of PKCS #8. */
    byte[] sign(List<byte[]> content, String secret) throws GeneralSecurityException;
}
