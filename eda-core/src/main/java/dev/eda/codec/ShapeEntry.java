package dev.eda.codec;

import dev.eda.EdaEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * What is recorded about one version of an event class.
 *
 * @param read whether the application has read the class, and not only had it
 * @param subclasses by name, the subclasses that have no {@link EdaEvent} of their own
 */
record ShapeEntry(
        String type,
        List<String> aliases,
        int version,
        String javaClass,
        boolean read,
        Shapes shapes,
        Map<String, Shapes> subclasses) {

    /** A class's shape, and those that the same version had before a field was renamed. */
    record Shapes(ReadableShape present, List<ReadableShape> beforeRenames) {

        static Shapes of(JsonNode json) {
            return new Shapes(
                    ReadableShape.fromJson(json.path("shape")),
                    json.path("beforeRenames")
                            .valueStream()
                            .map(ReadableShape::fromJson)
                            .toList());
        }

        Map<String, Object> toJson() {
            Map<String, Object> json = new LinkedHashMap<>();
            json.put("shape", present.toJson());
            if (!beforeRenames.isEmpty()) {
                json.put(
                        "beforeRenames",
                        beforeRenames.stream().map(ReadableShape::toJson).toList());
            }
            return json;
        }
    }

    static ShapeEntry of(JsonNode json) {
        return new ShapeEntry(
                json.path("type").asString(),
                json.path("aliases").valueStream().map(JsonNode::asString).toList(),
                json.path("version").asInt(),
                json.path("class").asString(),
                json.path("read").asBoolean(false),
                Shapes.of(json),
                json.path("subclasses")
                        .propertyStream()
                        .collect(Collectors.toMap(Map.Entry::getKey, each -> Shapes.of(each.getValue()))));
    }

    ShapeEntry withoutSubclasses() {
        return new ShapeEntry(type, aliases, version, javaClass, read, shapes, Map.of());
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("type", type);
        if (!aliases.isEmpty()) {
            json.put("aliases", aliases);
        }
        json.put("version", version);
        json.put("class", javaClass);
        json.put("read", read);
        json.putAll(shapes.toJson());
        if (!subclasses.isEmpty()) {
            Map<String, Object> byName = new TreeMap<>();
            subclasses.forEach((name, ofSubclass) -> byName.put(name, ofSubclass.toJson()));
            json.put("subclasses", byName);
        }
        return json;
    }
}
