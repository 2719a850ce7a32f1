package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.autoconfigure.shop.Shop;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.FileSystemGeneratedFiles;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.predicate.ReflectionHintsPredicates;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;
import org.springframework.mock.env.MockEnvironment;

class AheadOfTimeTests {

    @TempDir
    Path folder;

    private DefaultGenerationContext newGeneration() {
        return new DefaultGenerationContext(
                new NameGenerator(ClassName.get(Shop.class)), new FileSystemGeneratedFiles(kind -> folder));
    }

    private static void process(GenerationContext generation) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(Shop.class);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }
    }

    @Test
    void aSwitchThatIsTurnedOffAfterTheBuildIsRefused() {
        MockEnvironment environment = new MockEnvironment();
        Settings.requireStillOn(environment, "eda.webhooks.enabled");

        environment.setProperty("eda.webhooks.enabled", "OFF");
        assertThatThrownBy(() -> Settings.requireStillOn(environment, "eda.webhooks.enabled"))
                .hasMessageContaining("Build it again");
    }

    @Test
    void hintsAtListenersPayloadsKeysAndSettings() {
        GenerationContext generation = newGeneration();
        process(generation);
        ReflectionHintsPredicates reflection = RuntimeHintsPredicates.reflection();
        assertThat(generation.getRuntimeHints())
                .matches(reflection.onMethodInvocation(Shop.class, "on"), "the listener")
                .matches(reflection.onMethodInvocation(Shop.Line.class, "sku"), "a nested payload")
                .matches(reflection.onMethodInvocation(Shop.OnlyPublished.class, "number"), "an unheard event")
                .matches(reflection.onMethodInvocation(Shop.OnlyPublished.class, "key"), "a derived key")
                .matches(reflection.onMethodInvocation(EventEnvelope.class, "headers"), "conditions")
                .matches(reflection.onType(EdaProperties.ListenerProperties.class), "overrides");
    }

    @Test
    void deliversInAContextThatWasGeneratedAheadOfTime() throws Exception {
        DefaultGenerationContext generation = newGeneration();
        process(generation);
        generation.writeGeneratedContent();
        String classPath = System.getProperty("java.class.path") + File.pathSeparator + folder;
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", classPath));
        try (Stream<Path> files = Files.walk(folder)) {
            files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(arguments::add);
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        // Generated code uses package-private members, so it needs a class loader in common with them: a new JVM's.
        Path log = folder.resolve("log");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process shop = new ProcessBuilder(java, "-Dspring.aot.enabled=true", "-cp", classPath, Shop.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(shop.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            shop.destroyForcibly();
        }
        assertThat(log).content().contains("AOT-processed", "[Basket[lines=[Line[sku=a]]]]");
    }
}
