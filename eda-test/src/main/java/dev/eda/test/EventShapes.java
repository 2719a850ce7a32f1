package dev.eda.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.codec.EventClasses;
import dev.eda.codec.Payloads;
import dev.eda.codec.RecordedShapes;
import dev.eda.codec.ShapeConflict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.beans.factory.BeanFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes a test fail when an event class has changed so that it would misread events that are already stored, as after
 * renaming a field. It compares the classes' fields with a file that you commit:
 *
 * <pre>
 * &#64;Test
 * void storedEventsCanStillBeRead(&#64;Autowired ApplicationContext context) {
 *     EventShapes.of(context).check(Path.of("src/test/resources/event-shapes.json"));
 * }
 * </pre>
 */
public final class EventShapes {

    private final EventClasses scanned;
    private final Payloads payloads;

    private EventShapes(EventClasses scanned, Payloads payloads) {
        this.scanned = scanned;
        this.payloads = payloads;
    }

    /**
     * Collects the event classes that are in the application's packages or that it reads. It uses the application's
     * Jackson settings.
     */
    public static EventShapes of(BeanFactory context) {
        return new EventShapes(context.getBean(EventClasses.class), context.getBean(Payloads.class));
    }

    /**
     * Compares the classes with the file. If all changes are safe, such as a new class, a new version or a new optional
     * field, it updates the file.
     *
     * @throws AssertionError if a change isn't safe, or if the file was missing and has now been created
     */
    public void check(Path file) {
        try {
            boolean exists = Files.exists(file);
            byte[] recorded = exists ? Files.readAllBytes(file) : "[]".getBytes(UTF_8);
            RecordedShapes shapes = new RecordedShapes(recorded, scanned, payloads);
            List<ShapeConflict> conflicts = shapes.conflicts().stream()
                    .filter(conflict -> !conflict.misreadsNothingStored())
                    .toList();
            if (!conflicts.isEmpty()) {
                throw new AssertionError(conflicts.stream()
                                .map(conflict -> conflict.problem() + " " + conflict.remedy() + "\n")
                                .collect(Collectors.joining())
                        + "If no such event has ever been stored, delete the entry of that class or subclass from "
                        + file + ".");
            }
            // As JSON, so that other line ends don't count as a change.
            if (!exists
                    || !JsonMapper.shared()
                            .readTree(recorded)
                            .equals(JsonMapper.shared().readTree(shapes.toJson()))) {
                Files.createDirectories(file.toAbsolutePath().getParent());
                Files.writeString(file, new String(shapes.toJson(), UTF_8) + "\n");
            }
            if (!exists) {
                throw new AssertionError(
                        file + " was missing, so nothing could be compared. It has been created; commit it.");
            }
        } catch (JacksonException e) {
            throw new AssertionError(file + " isn't a record of event shapes: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
