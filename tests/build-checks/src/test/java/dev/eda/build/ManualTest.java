package dev.eda.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the README and the manual to the code. */
class ManualTest {

    private static final Pattern BLOCK = Pattern.compile("(?:<!-- from: (\\S+) -->\\n)?```(\\w+)\\n((?s:.*?))```");

    @ParameterizedTest
    @MethodSource("dev.eda.build.Checkout#pages")
    void everyJavaSnippetIsARunOfLinesFromItsSource(Path page) {
        BLOCK.matcher(Checkout.read(page)).results().forEach(block -> {
            String source = block.group(1);
            String snippet = block.group(3);
            if (block.group(2).equals("java")) {
                assertThat(source)
                        .as("the <!-- from: FILE --> line above%n%s", snippet)
                        .matches("eda-.+/src/(main|test)/java/.+");
            }
            if (source != null) {
                String text = "\n" + Checkout.read(Checkout.ROOT.resolve(source));
                assertThat(IntStream.rangeClosed(0, 16).anyMatch(depth -> text.contains("\n" + indent(snippet, depth))))
                        .withFailMessage("%s doesn't have these lines:%n%s", source, snippet)
                        .isTrue();
            }
        });
    }

    @ParameterizedTest
    @MethodSource("dev.eda.build.Checkout#pages")
    void everyLinkResolves(Path page) {
        for (String link : Checkout.matches("]\\((?!https?:)([^)]+)\\)", prose(page))) {
            String[] parts = link.split("#", 2);
            Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
            assertThat(target).as(link).exists();
            if (parts.length == 2) {
                assertThat(anchors(target)).as(link).contains(parts[1]);
            }
        }
    }

    @Test
    void theReadmeLinksEveryPage() throws IOException {
        Path readme = Checkout.ROOT.resolve("README.md");
        assertThat(Checkout.pages().stream().filter(page -> !page.equals(readme)))
                .isSubsetOf(Checkout.matches("]\\(([^):#]+)", prose(readme)).stream()
                        .map(Checkout.ROOT::resolve)
                        .toList());
    }

    @Test
    void theConfigurationPageListsExactlyTheProperties() throws ClassNotFoundException {
        List<String> keys = new ArrayList<>();
        for (Path classes : Checkout.libraryClasses()) {
            Path metadata = classes.resolve("META-INF/spring-configuration-metadata.json");
            if (Files.exists(metadata)) {
                for (JsonNode property : JsonMapper.shared().readTree(metadata).path("properties")) {
                    keys.addAll(keysOf(property));
                }
            }
        }

        String page = prose(Checkout.ROOT.resolve("docs/configuration.md")).replaceAll("<\\w+>", "*");
        assertThat(Checkout.matches("(?m)^\\| `((?:eda|management)\\.[^`]+)`", page))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(keys);
    }

    /** The metadata has one entry for a map of records, and the page a row for each component. */
    private static List<String> keysOf(JsonNode property) throws ClassNotFoundException {
        String name = property.get("name").asString();
        List<String> section = Checkout.matches(
                "Map<.+,(dev\\.eda\\..+)>", property.path("type").asString(""));
        if (section.isEmpty()) {
            return List.of(name);
        }
        return Stream.of(Class.forName(section.get(0)).getRecordComponents())
                .map(component -> name + ".*."
                        + component.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
                .toList();
    }

    private static String indent(String snippet, int depth) {
        return snippet.replaceAll("(?m)^(?=.)", " ".repeat(depth));
    }

    private static String prose(Path page) {
        return Checkout.read(page).replaceAll("(?s)```.*?```", "");
    }

    private static List<String> anchors(Path page) {
        return Checkout.matches("(?m)^#+ (.+)", prose(page)).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
