package dev.eda.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Builds and runs the manual's first application as a project of its own. Maven gets a throwaway local repository
 * that holds EDA's jars, and copies everything else from this build's, which it only reads.
 */
@DisabledOnOs(OS.WINDOWS)
class OutsideProjectIT {

    private static final String SOURCE = "src/main/java/dev/eda/samples/snippets/hello/HelloApplication.java";

    private final String parentPom = Checkout.read(Checkout.ROOT.resolve("pom.xml"));
    private final String version = versionOf("eda-parent");

    @TempDir
    Path project;

    @Test
    void receivesItsFirstEvent() throws Exception {
        install("eda-parent", Checkout.ROOT.resolve("pom.xml"), "pom");
        install("eda-bom", Checkout.ROOT.resolve("eda-bom/pom.xml"), "pom");
        for (String module : Checkout.libraries()) {
            install(module, Checkout.folderOf(module).resolve("pom.xml"), "pom");
            install(module, Checkout.folderOf(module).resolve("target/" + module + "-" + version + ".jar"), "jar");
        }
        copy(Checkout.ROOT.resolve("eda-samples/snippets").resolve(SOURCE), project.resolve(SOURCE));
        copy(Path.of("src/test/resources/outside-project.xml"), project.resolve("pom.xml"));

        run(
                System.getProperty("build.maven") + "/bin/mvn",
                "--batch-mode",
                "--no-transfer-progress",
                "-Dmaven.repo.local=" + project.resolve("repository"),
                "-Dcache=" + Path.of(System.getProperty("build.repository")).toUri(),
                "-Deda.version=" + version,
                "-Dboot.version="
                        + Checkout.matches("<spring-boot.version>(.+?)<", parentPom)
                                .get(0),
                "-Dcompiler.version=" + versionOf("maven-compiler-plugin"),
                "-Djar.version=" + versionOf("maven-jar-plugin"),
                "compiler:compile",
                "jar:jar");

        assertThat(run(System.getProperty("java.home") + "/bin/java", "-jar", "target/hello-1.jar"))
                .contains("EDA started: provider memory", "Welcome, user-1");
    }

    private String versionOf(String artifact) {
        return Checkout.matches(artifact + "</artifactId>\\s*<version>(.+?)<", parentPom)
                .get(0);
    }

    private void install(String artifact, Path file, String extension) throws IOException {
        Path folder = project.resolve("repository/dev/eda").resolve(artifact).resolve(version);
        copy(file, folder.resolve(artifact + "-" + version + "." + extension));
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        Files.copy(from, to);
    }

    private String run(String... command) throws Exception {
        Path log = project.resolve("output.log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(project.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment()
                .put(
                        "JAVA_TOOL_OPTIONS",
                        System.getenv().getOrDefault("JAVA_TOOL_OPTIONS", "")
                                + " -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m");
        Process process = builder.start();
        try {
            boolean succeeded = process.waitFor(5, TimeUnit.MINUTES) && process.exitValue() == 0;
            String output = Checkout.read(log);
            assertThat(succeeded)
                    .withFailMessage("%s failed:%n%s", command[0], output)
                    .isTrue();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
