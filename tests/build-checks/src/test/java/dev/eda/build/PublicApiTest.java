package dev.eda.build;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;

/** Writes the public API to {@code target/public-api.txt}, and holds it to the committed {@code public-api.txt}. */
class PublicApiTest {

    private static final Set<String> PACKAGES = Set.of(
            "dev.eda",
            "dev.eda.transport",
            "dev.eda.test",
            "dev.eda.jpa",
            "dev.eda.webhooks",
            "dev.eda.webhooks.test",
            "dev.eda.webhooks.outgoing",
            "dev.eda.state",
            "dev.eda.state.store",
            "dev.eda.cqrs",
            "dev.eda.cqrs.test");
    private static final String INTERNAL = "dev.eda.Internal";

    private static final Pattern OTHERS = Pattern.compile(
            ".*\\.(ConsolePage|EdaResource(\\$.*)?|EdaRequest|EdaDataSource|workers\\.(Workers|EngineClock|Loop(\\$.*)?|Signal|Stopwatch|Interval|Problem))");

    @Test
    void nothingIsTakenAwayOrAddedUnnoticed() throws IOException {
        List<String> present = report();
        Files.write(Path.of("target/public-api.txt"), present);
        List<String> promised = Checkout.read(Path.of("public-api.txt")).lines().toList();

        assertThat(promised)
                .as("lines of the API that are gone, which breaks programs")
                .filteredOn(line -> !present.contains(line))
                .isEmpty();
        assertThat(present)
                .as("new lines of the API; if they are meant, copy target/public-api.txt over public-api.txt")
                .filteredOn(line -> !promised.contains(line))
                .isEmpty();
    }

    /** Each member on a line of its own, after its class's name. */
    private static List<String> report() {
        List<String> arguments = new ArrayList<>(List.of("-protected", "-constants"));
        JavaClasses classes = new ClassFileImporter().importPaths(Checkout.libraryClasses());
        List<String> internalMethods = classes.stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> method.isAnnotatedWith(INTERNAL))
                .map(method -> Pattern.quote(method.getOwner().getName()) + ": .* " + method.getName() + "\\(.*")
                .toList();
        classes.stream()
                .filter(type -> (PACKAGES.contains(type.getPackageName())
                                || OTHERS.matcher(type.getName()).matches())
                        && isVisible(type))
                .sorted(Comparator.comparing(JavaClass::getName))
                .forEach(type ->
                        arguments.add(type.getSource().orElseThrow().getUri().toString()));
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        assertThat(ToolProvider.findFirst("javap").orElseThrow().run(writer, writer, arguments.toArray(String[]::new)))
                .isZero();

        Set<String> lines = new TreeSet<>();
        String owner = "";
        for (String line : output.toString()
                .lines()
                .filter(each -> each.strip().matches("(public|protected) .*"))
                .toList()) {
            owner = line.startsWith(" ")
                    ? owner
                    : Checkout.matches("(dev\\.eda[\\w.$]+)", line).get(0);
            lines.add(owner + ": " + line.strip().replaceAll("\\bjava\\.(lang|util)\\.| \\{$|;$", ""));
        }
        lines.removeIf(line -> internalMethods.stream().anyMatch(line::matches));
        return List.copyOf(lines);
    }

    private static boolean isVisible(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && !type.isAnnotatedWith(INTERNAL)
                && !type.getName().endsWith("AutoConfiguration")
                && type.getEnclosingClass().map(PublicApiTest::isVisible).orElse(true);
    }
}
