package dev.eda.samples.shop;

import dev.eda.test.EventShapes;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;

@SpringBootTest
@InMemory
class EventShapesTest {

    @Test
    void storedEventsCanStillBeRead(@Autowired ApplicationContext context) {
        EventShapes.of(context).check(Path.of("src/test/resources/event-shapes.json"));
    }
}
