package dev.eda.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a copy of {@code mvnw} that is pinned to a fake Maven on a local file server, with a PATH of its own. */
@DisabledOnOs(OS.WINDOWS)
class MavenLauncherTest {

    private static final String DOWNLOAD = "/maven-3/3.9.16/binaries/apache-maven-3.9.16-bin.tar.gz";

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private Path folder;
    private Path bin;
    private Path cache;
    private HttpServer server;
    private volatile byte[] distribution;

    @BeforeEach
    void setUp(@TempDir Path temp) throws Exception {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            requests.add(path);
            exchange.sendResponseHeaders(path.equals(DOWNLOAD) ? 200 : 404, 0);
            exchange.getResponseBody().write(distribution);
            exchange.close();
        });
        server.start();

        folder = Files.createDirectory(temp.resolve("with space"));
        cache = folder.resolve("cache");
        bin = Files.createDirectory(folder.resolve("bin"));
        link("dirname", "gzip", "mkdir", "mktemp", "mv", "rm", "sed", "tar");
        link("curl", "wget", "sha512sum", "shasum");
        assumeTrue(has("curl") || has("wget"), "Neither curl nor wget is installed.");

        writeMaven(folder.resolve("apache-maven-3.9.16/bin/mvn"), "fetched", "3.9.16");
        Result tar = run(new ProcessBuilder("tar", "-czf", "maven.tar.gz", "apache-maven-3.9.16"));
        assertThat(tar.exitCode()).as(tar.output()).isZero();
        distribution = Files.readAllBytes(folder.resolve("maven.tar.gz"));

        Files.copy(Checkout.ROOT.resolve("mvnw"), folder.resolve("mvnw"));
        String sha512 =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-512").digest(distribution));
        Files.writeString(
                Files.createDirectory(folder.resolve(".mvn")).resolve("launcher.properties"),
                Files.readString(Checkout.ROOT.resolve(".mvn/launcher.properties"))
                        .replaceFirst("(?m)^version=.*", "version=3.9.16")
                        .replaceFirst("(?m)^archive=.*", "archive=" + serverUrl())
                        .replaceFirst("(?m)^sha512_tar=.*", "sha512_tar=" + sha512));
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.8.7", "3.8.10", "3.9.0", "3.10.0", "4.0.0-rc-4"})
    void usesAnInstalledMavenThatIsNewEnough(String version) throws Exception {
        writeMaven(bin.resolve("mvn"), "installed", version);

        assertRan("installed", launch());
        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.8.6", "3.6.13", "2.9.9", "unknown"})
    void fetchesWhenTheInstalledMavenIsTooOld(String version) throws Exception {
        writeMaven(bin.resolve("mvn"), "installed", version);

        assertRan("fetched", launch());
    }

    @Test
    void fetchesAMissingMavenOnlyOnce() throws Exception {
        assertRan("fetched", launch());
        assertRan("fetched", launch());

        assertThat(requests).containsExactly(DOWNLOAD);
        assertThat(cache.toFile().list()).containsExactly("apache-maven-3.9.16");
    }

    @ParameterizedTest
    @CsvSource({"curl, wget", "sha512sum, shasum"})
    void fallsBackToAnotherTool(String preferred, String fallback) throws Exception {
        assumeTrue(has(fallback), fallback + " isn't installed.");
        Files.deleteIfExists(bin.resolve(preferred));

        assertRan("fetched", launch());
    }

    @Test
    void refusesADownloadWithTheWrongChecksum() throws Exception {
        distribution = Arrays.copyOf(distribution, distribution.length + 1);

        assertRefused("its SHA-512 is", launch());
    }

    @Test
    void refusesADownloadThatItCannotCheck() throws Exception {
        Files.deleteIfExists(bin.resolve("sha512sum"));
        Files.deleteIfExists(bin.resolve("shasum"));

        assertRefused("to check the download", launch());
    }

    @Test
    void reportsAMirrorThatLacksTheFile() throws Exception {
        Result result = launch(Map.of("EDA_MAVEN_ARCHIVE", serverUrl() + "/mirror/"));

        assertRefused("Could not fetch Maven", result);
        assertThat(requests).containsExactly("/mirror" + DOWNLOAD);
    }

    private static void assertRan(String maven, Result result) {
        assertThat(result.output()).endsWith(maven + " [verify][-Dname=two words]");
        assertThat(result.exitCode()).isEqualTo(7);
    }

    private void assertRefused(String reason, Result result) {
        assertThat(result.output()).contains(reason);
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(cache).isEmptyDirectory();
    }

    /** Like Debian's Maven, it colours its version. Its odd exit code shows that the launcher passes that on. */
    private static void writeMaven(Path file, String name, String version) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, """
                #!/bin/sh
                case "$*" in *--version*) printf '\\033[1mApache Maven %s\\033[m\\n'; exit ;; esac
                printf '%s '
                printf '[%%s]' "$@"
                exit 7
                """.formatted(version, name));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private void link(String... programs) throws IOException {
        for (String program : programs) {
            Optional<Path> installed = Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                    .map(directory -> Path.of(directory, program).toAbsolutePath())
                    .filter(Files::isExecutable)
                    .findFirst();
            if (installed.isPresent()) {
                Files.createSymbolicLink(bin.resolve(program), installed.get());
            }
        }
    }

    private boolean has(String program) {
        return Files.exists(bin.resolve(program));
    }

    private String serverUrl() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private Result launch() throws Exception {
        return launch(Map.of());
    }

    private Result launch(Map<String, String> variables) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "./mvnw", "verify", "-Dname=two words");
        Map<String, String> environment = builder.environment();
        environment.clear();
        environment.put("PATH", bin.toString());
        environment.put("HOME", folder.toString());
        environment.put("EDA_MAVEN_CACHE", cache.toString());
        environment.putAll(variables);
        return run(builder);
    }

    private Result run(ProcessBuilder builder) throws Exception {
        Path log = folder.resolve("output.log");
        Process process = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(1, TimeUnit.MINUTES)).as("ends in time").isTrue();
            return new Result(process.exitValue(), Files.readString(log));
        } finally {
            process.destroyForcibly();
        }
    }

    private record Result(int exitCode, String output) {}
}
