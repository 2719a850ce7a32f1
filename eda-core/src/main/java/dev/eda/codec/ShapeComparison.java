package dev.eda.codec;

import static dev.eda.codec.ReadableShape.ALIASES;
import static dev.eda.codec.ReadableShape.ANY;
import static dev.eda.codec.ReadableShape.CHOICE;
import static dev.eda.codec.ReadableShape.LIST;
import static dev.eda.codec.ReadableShape.MAP;
import static dev.eda.codec.ReadableShape.OBJECT;

import dev.eda.codec.ReadableShape.Part;
import dev.eda.codec.ShapeChange.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the recorded shape of an event class with its present one. Adding or removing a field is no misreading. */
final class ShapeComparison {

    /** Each of these can read all that come before it. */
    private static final List<String> WHOLE_NUMBERS =
            List.of("Byte", "Short", "Integer", "Long", "BigInteger", "BigDecimal");

    private static final Set<String> FIT_A_DOUBLE = Set.of("Byte", "Short", "Integer", "Float");

    /** A place in a payload, with the way to its values there. */
    private record Place(String name, Function<Object, Stream<Object>> values) {

        Place field(String field) {
            return then(
                    name.isEmpty() ? field : name + "." + field,
                    value -> value instanceof Map<?, ?> map ? Stream.ofNullable(map.get(field)) : Stream.empty());
        }

        Place elements() {
            return then(
                    name + "[]",
                    value -> (value instanceof Map<?, ?> map
                                    ? map.values()
                                    : value instanceof Collection<?> list ? list : List.of())
                            .stream().map(element -> element));
        }

        private Place then(String next, Function<Object, Stream<Object>> step) {
            return new Place(
                    next, payload -> values.apply(payload).flatMap(step).filter(Objects::nonNull));
        }

        Predicate<Map<String, Object>> has(Predicate<Object> test) {
            return payload -> values.apply(payload).anyMatch(test);
        }
    }

    private final List<ShapeChange> changes = new ArrayList<>();

    private final Map<Place, String> goneFields = new LinkedHashMap<>();
    private final Map<String, Place> newFields = new HashMap<>();

    private ShapeComparison() {}

    /** The recorded shape is what {@link ReadableShape#toJson()} gave. */
    static List<ShapeChange> between(Object recorded, ReadableShape present) {
        ShapeComparison comparison = new ShapeComparison();
        comparison.compare(recorded, present, new Place("", Stream::of));
        comparison.findMovedFields();
        return comparison.changes;
    }

    private void compare(@Nullable Object recorded, ReadableShape present, Place place) {
        Map<?, ?> composite = recorded instanceof Map<?, ?> map ? map : Map.of();
        String kind = Stream.of(OBJECT, LIST, MAP, CHOICE)
                .filter(composite::containsKey)
                .findFirst()
                .orElse(String.valueOf(recorded));
        Map<?, ?> parts = composite.get(kind) instanceof Map<?, ?> map ? map : Map.of();
        Map<?, ?> aliases = composite.get(ALIASES) instanceof Map<?, ?> map ? map : Map.of();
        if (!kind.equals(present.kind())) {
            if (!reads(present.kind(), kind, parts)) {
                changes.add(new ShapeChange(
                        "The field '" + place.name() + "' has changed its type from " + kind + " to " + present.kind()
                                + ".",
                        "keep its type, and add a field with the new one",
                        Kind.UNREADABLE,
                        place.has(value -> true)));
            }
            return;
        }
        switch (kind) {
            case OBJECT -> {
                compareFields(parts, present, place);
                compareAliases(parts, aliases, present, place);
            }
            case CHOICE -> compareChoices(parts, aliases, present, place);
            case LIST, MAP ->
                present.parts().forEach((name, element) -> compare(parts.get(name), element.shape(), place.elements()));
            default -> {}
        }
    }

    private static boolean reads(String present, String recorded, Map<?, ?> recordedParts) {
        boolean wasOneValue = !Set.of(OBJECT, LIST, MAP).contains(recorded)
                && recordedParts.values().stream().allMatch(ANY::equals);
        return present.equals(ANY)
                || recorded.equals(ANY)
                || (present.equals("String") && wasOneValue)
                || (WHOLE_NUMBERS.contains(recorded)
                        && WHOLE_NUMBERS.indexOf(present) > WHOLE_NUMBERS.indexOf(recorded))
                || (present.equals("Double") && FIT_A_DOUBLE.contains(recorded))
                || (present.equals("BigDecimal") && Set.of("Float", "Double").contains(recorded));
    }

    private void compareFields(Map<?, ?> recorded, ReadableShape present, Place place) {
        Set<String> removed = new TreeSet<>();
        Set<String> added = new TreeSet<>(present.parts().keySet());
        recorded.forEach((name, shape) -> successorOf(name.toString(), present)
                .ifPresentOrElse(
                        field -> {
                            added.remove(field.getKey());
                            compare(shape, field.getValue().shape(), place.field(name.toString()));
                        },
                        () -> removed.add(name.toString())));
        added.forEach(name -> newFields.put(name, place.field(name)));
        if (added.isEmpty()) {
            removed.forEach(name -> goneFields.put(place.field(name), name));
            return;
        }
        Predicate<Object> lacksTheNew =
                value -> value instanceof Map<?, ?> map && added.stream().noneMatch(map::containsKey);
        for (String name : removed) {
            changes.add(new ShapeChange(
                    "The field '" + place.field(name).name() + "' is gone and " + added
                            + " is new, so it seems to have been renamed, and would be read as null.",
                    "put @JsonProperty(\"" + name + "\") or @JsonAlias(\"" + name
                            + "\") on the new field; if the two have nothing to do with each other, deploy the addition before the removal",
                    Kind.RENAME,
                    place.has(lacksTheNew.and(value -> ((Map<?, ?>) value).get(name) != null))));
        }
        for (String name : added) {
            // A payload that has none of its class's fields is never read.
            boolean hadNoField = recorded.isEmpty() && place.name().isEmpty();
            if (hadNoField
                    || present.parts().getOrDefault(name, Part.of(present)).required()) {
                changes.add(new ShapeChange(
                        "The field '" + place.field(name).name() + "' is new, and an event can't be read without it.",
                        hadNoField
                                ? "publish it as a new type"
                                : "give it a type that may be null, such as Integer for int",
                        Kind.UNREADABLE,
                        place.has(value -> value instanceof Map<?, ?> map && !map.containsKey(name))));
            }
        }
    }

    private void compareAliases(Map<?, ?> recorded, Map<?, ?> aliases, ReadableShape present, Place place) {
        aliases.forEach((alias, name) -> {
            if (successorOf(alias.toString(), present).isEmpty()
                    && successorOf(name.toString(), present).isPresent()) {
                changes.add(new ShapeChange(
                        "The field '" + place.field(name.toString()).name() + "' no longer answers to '" + alias
                                + "', and would be read as null.",
                        "keep \"" + alias + "\" in its @JsonAlias",
                        Kind.LOST_ALIAS,
                        place.has(value ->
                                value instanceof Map<?, ?> map && map.get(alias) != null && !map.containsKey(name))));
            }
        });
        for (Object name : recorded.keySet()) {
            successorOf(name.toString(), present)
                    .map(Map.Entry::getKey)
                    .filter(next -> !recorded.containsKey(next) && !aliases.containsKey(next))
                    .ifPresent(next -> changes.add(new ShapeChange(
                            "The field '" + place.field(name.toString()).name() + "' is now written as '" + next
                                    + "', which the former class reads as null.",
                            "put @JsonProperty(\"" + name
                                    + "\") in place of the alias, or stop the old instances before you start the new ones",
                            Kind.ALIASED_RENAME,
                            payload -> false)));
        }
    }

    private void findMovedFields() {
        goneFields.forEach((from, name) -> {
            Place to = newFields.get(name);
            if (to != null) {
                changes.add(new ShapeChange(
                        "The field '" + from.name() + "' seems to have moved to '" + to.name()
                                + "', and would be read as null.",
                        "if the two have nothing to do with each other, deploy the addition before the removal",
                        Kind.RENAME,
                        from.has(value -> true).and(to.has(value -> true).negate())));
            }
        });
    }

    private void compareChoices(Map<?, ?> recorded, Map<?, ?> aliases, ReadableShape present, Place place) {
        Stream.concat(recorded.keySet().stream(), aliases.keySet().stream())
                .map(Object::toString)
                .forEach(name -> successorOf(name, present)
                        .ifPresentOrElse(
                                choice -> compare(
                                        recorded.containsKey(name) ? recorded.get(name) : ANY,
                                        choice.getValue().shape(),
                                        place),
                                () -> changes.add(new ShapeChange(
                                        "The field '" + place.name() + "' can no longer hold " + name + ".",
                                        "keep that name, with @JsonAlias on an enum's constant or @JsonTypeName on a class",
                                        recorded.containsKey(name) ? Kind.UNREADABLE : Kind.LOST_ALIAS,
                                        place.has(value -> mentions(value, name))))));
    }

    /** A subtype's name is the value of a field, the name of one, or the first element of a pair. */
    private static boolean mentions(Object value, String name) {
        if (value instanceof Map<?, ?> map) {
            return map.containsValue(name) || map.containsKey(name);
        }
        return value instanceof List<?> pair
                ? pair.contains(name)
                : value.toString().equals(name);
    }

    private static Optional<Map.Entry<String, Part>> successorOf(String name, ReadableShape present) {
        return present.parts().entrySet().stream()
                .filter(part ->
                        part.getKey().equals(name) || part.getValue().aliases().contains(name))
                .findFirst();
    }
}
