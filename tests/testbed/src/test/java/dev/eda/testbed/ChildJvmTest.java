package dev.eda.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildJvmTest {

    @Test
    void passesArgumentsAndReportsAnEarlyExit() {
        try (ChildJvm child = ChildJvm.start(Greeter.class, List.of("-Dgreeting=hello"), "wide world")) {
            child.awaitOutput("hello wide world ✓");

            assertThatThrownBy(() -> child.awaitOutput("goodbye"))
                    .hasMessageContainingAll("exited with code 3", "goodbye", "hello wide world");
            assertThat(child.awaitExit()).isEqualTo(3);
        }
    }

    @Test
    void terminateRunsShutdownHooks(@TempDir Path folder) {
        try (ChildJvm child = startWatcher(folder.resolve("file"))) {
            assertThat(child.terminate()).isEqualTo(143);
            assertThat(child.output()).contains("shut down");
        }
    }

    @Test
    void killRunsNoShutdownHooks(@TempDir Path folder) {
        try (ChildJvm child = startWatcher(folder.resolve("file"))) {
            child.kill();

            assertThat(child.isAlive()).isFalse();
            assertThat(child.output()).doesNotContain("shut down");
        }
    }

    @Test
    void frozenChildDoesNothingUntilThawed(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("file");
        try (ChildJvm child = startWatcher(file)) {
            child.freeze();
            Files.createFile(file);
            await().during(Duration.ofMillis(300)).until(() -> !child.output().contains("saw the file"));

            child.thaw();

            child.awaitOutput("saw the file");
        }
    }

    @Test
    void frozenChildAndItsFilesGoWhenItsParentIsKilled(@TempDir Path folder) {
        try (ChildJvm parent = ChildJvm.start(Parent.class, List.of("-Djava.io.tmpdir=" + folder))) {
            parent.awaitOutput("ready");
            ProcessHandle handle = ProcessHandle.of(parent.pid()).orElseThrow();
            List<ProcessHandle> descendants = handle.descendants().toList();
            assertThat(descendants).isNotEmpty();
            assertThat(folder).isNotEmptyDirectory();

            // Not parent.kill(), which would kill the descendants too.
            handle.destroyForcibly();

            await().untilAsserted(() -> {
                assertThat(descendants)
                        .allMatch(process -> process.info().command().isEmpty());
                assertThat(folder).isEmptyDirectory();
            });
        }
    }

    private static ChildJvm startWatcher(Path file) {
        ChildJvm child = ChildJvm.start(Watcher.class, List.of(), file.toString());
        child.awaitOutput("ready");
        return child;
    }

    static final class Greeter {
        public static void main(String[] args) {
            System.out.println(System.getProperty("greeting") + " " + args[0] + " ✓");
            System.exit(3);
        }
    }

    static final class Watcher {
        public static void main(String[] args) throws InterruptedException {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shut down")));
            System.out.println("ready");
            await().forever().until(() -> Files.exists(Path.of(args[0])));
            System.out.println("saw the file");
            new CountDownLatch(1).await();
        }
    }

    static final class Parent {
        public static void main(String[] args) throws InterruptedException {
            startWatcher(Path.of("never-created")).freeze();
            System.out.println("ready");
            new CountDownLatch(1).await();
        }
    }
}
