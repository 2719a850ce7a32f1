package dev.eda.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** A self-signed certificate for the loopback address, and its key, as PEM files . */
public final class Certificate implements AutoCloseable {

    private static final String PASSWORD = "throwaway";

    private final TempFolder folder = new TempFolder("tls");

    public Certificate() throws IOException, GeneralSecurityException {
        Path store = folder.path().resolve("store.p12");
        Subprocess keytool = new Subprocess(
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "server",
                        "-keyalg",
                        "RSA",
                        "-validity",
                        "1",
                        "-dname",
                        "CN=127.0.0.1",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        PASSWORD),
                folder.path().resolve("keytool.log"),
                "KILL");
        if (keytool.awaitExit() != 0) {
            throw keytool.failure("Could not make a certificate");
        }
        KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        String certificate = pem("CERTIFICATE", keys.getCertificate("server").getEncoded());
        Files.writeString(file(), certificate);
        Files.writeString(
                withKey(),
                pem("PRIVATE KEY", keys.getKey("server", PASSWORD.toCharArray()).getEncoded()) + certificate);
    }

    public Path file() {
        return folder.path().resolve("certificate.pem");
    }

    /** One file with the key and the certificate. */
    public Path withKey() {
        return folder.path().resolve("key.pem");
    }

    private static String pem(String kind, byte[] content) {
        return "-----BEGIN " + kind + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content) + "\n-----END " + kind
                + "-----\n";
    }

    @Override
    public void close() {
        folder.close();
    }
}
