package dev.eda.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.test.EventShapes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;

@SpringBootTest
class EventShapesTests {

    @Autowired
    ApplicationContext context;

    private Path file;
    private String present;

    @BeforeEach
    void aMissingFileIsCreatedAndFailsOnce(@TempDir Path folder) throws IOException {
        file = folder.resolve("resources/shapes.json");
        assertThatThrownBy(this::check).isInstanceOf(AssertionError.class).hasMessageContaining("commit it");
        present = Files.readString(file);
    }

    @Test
    void anUnchangedClassLeavesTheFileAlone() throws IOException {
        Files.writeString(file, present.replace("\n", "\r\n"));

        check();

        assertThat(Files.readString(file)).contains("\r\n", "order.placed");
    }

    @Test
    void aSafeChangeIsRecorded() throws IOException {
        Files.writeString(file, present.replace("\"id\" :", "\"note\" : \"String\", \"id\" :"));

        check();

        assertThat(file).hasContent(present);
    }

    @Test
    void aRenamedFieldOrTypeFails() throws IOException {
        Files.writeString(file, present.replace("\"id\"", "\"number\""));
        assertThatThrownBy(this::check)
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("order.placed", "'number'", "Upcaster");

        Files.writeString(file, present.replace("order.placed", "order.created"));
        assertThatThrownBy(this::check).hasMessageContainingAll("'order.created'", "aliases");
    }

    private void check() {
        EventShapes.of(context).check(file);
    }
}
