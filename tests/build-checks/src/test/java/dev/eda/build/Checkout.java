package dev.eda.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of the repository that these tests run in. */
final class Checkout {

    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

    private Checkout() {}

    /** The published modules: those that the BOM lists. */
    static List<String> libraries() {
        return matches(
                "<dependency>\\s*<groupId>dev.eda</groupId>\\s*<artifactId>(.+?)<",
                read(ROOT.resolve("eda-bom/pom.xml")));
    }

    static Path folderOf(String library) {
        return Stream.of("", "eda-brokers", "eda-formats")
                .map(folder -> ROOT.resolve(folder).resolve(library))
                .filter(Files::isDirectory)
                .findFirst()
                .orElseThrow();
    }

    /** The compiled main classes and resources of the published modules that have any. */
    static List<Path> libraryClasses() {
        return libraries().stream()
                .map(Checkout::folderOf)
                .filter(module -> Files.isDirectory(module.resolve("src/main/java")))
                .map(module -> module.resolve("target/classes"))
                .peek(classes -> assertThat(classes)
                        .as("a module that the build checks must depend on")
                        .isDirectory())
                .toList();
    }

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(
                                            "README.md",
                                            "CHANGELOG.md",
                                            "CONTRIBUTING.md",
                                            "eda-samples/shop/README.md",
                                            "eda-samples/catalog/README.md",
                                            "eda-samples/bank/README.md",
                                            "eda-samples/billing/README.md")
                                    .map(ROOT::resolve),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    static String read(Path file) {
        try {
            return Files.readString(file).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first group of each match. */
    static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
