package dev.eda.codec;

import static dev.eda.codec.ReadableShape.ANY;
import static dev.eda.codec.ReadableShape.CHOICE;
import static dev.eda.codec.ReadableShape.ELEMENT;
import static dev.eda.codec.ReadableShape.LIST;
import static dev.eda.codec.ReadableShape.MAP;
import static dev.eda.codec.ReadableShape.OBJECT;

import dev.eda.codec.ShapeChange.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the recorded shape of an event class with its present one. Adding or removing a field is no misreading. */
final class ShapeComparison {

    /** Each of these can read all that come before it. */
    private static final List<String> WHOLE_NUMBERS =
            List.of("Byte", "Short", "Integer", "Long", "BigInteger", "BigDecimal");

    private static final Set<String> FIT_A_DOUBLE = Set.of("Byte", "Short", "Integer", "Float");

    private static final String IF_UNRELATED =
            "if the two have nothing to do with each other, deploy the addition before the removal";

    /** A path in a payload, with the function that finds a payload's values at it. */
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

        Predicate<Map<String, Object>> hasObject(Predicate<Map<?, ?>> test) {
            return has(value -> value instanceof Map<?, ?> object && test.test(object));
        }
    }

    private final List<ShapeChange> changes = new ArrayList<>();

    private final Map<Place, String> goneFields = new LinkedHashMap<>();
    private final Map<String, Place> newFields = new HashMap<>();

    private ShapeComparison() {}

    static List<ShapeChange> between(ReadableShape recorded, ReadableShape present) {
        ShapeComparison comparison = new ShapeComparison();
        comparison.compare(recorded, present, new Place("", Stream::of));
        comparison.findMovedFields();
        return comparison.changes;
    }

    private void compare(ReadableShape recorded, ReadableShape present, Place place) {
        if (!recorded.kind().equals(present.kind())) {
            if (!reads(present.kind(), recorded)) {
                add(
                        Kind.UNREADABLE,
                        place,
                        "has changed its type from " + recorded.kind() + " to " + present.kind(),
                        "keep its type, and add a field with the new one",
                        place.has(value -> true));
            }
            return;
        }
        switch (recorded.kind()) {
            case OBJECT -> {
                compareFields(recorded, present, place);
                compareAliases(recorded, present, place);
            }
            case CHOICE -> compareChoices(recorded, present, place);
            case LIST, MAP -> compare(recorded.part(ELEMENT), present.part(ELEMENT), place.elements());
            default -> {}
        }
    }

    private static boolean reads(String present, ReadableShape recorded) {
        String former = recorded.kind();
        boolean wasOneValue = !Set.of(OBJECT, LIST, MAP).contains(former)
                && recorded.parts().values().stream()
                        .allMatch(part -> part.kind().equals(ANY));
        return present.equals(ANY)
                || former.equals(ANY)
                || (present.equals("String") && wasOneValue)
                || (WHOLE_NUMBERS.contains(former) && WHOLE_NUMBERS.indexOf(present) > WHOLE_NUMBERS.indexOf(former))
                || (present.equals("Double") && FIT_A_DOUBLE.contains(former))
                || (present.equals("BigDecimal") && Set.of("Float", "Double").contains(former));
    }

    private void compareFields(ReadableShape recorded, ReadableShape present, Place place) {
        Set<String> removed = new TreeSet<>();
        Set<String> added = new TreeSet<>(present.parts().keySet());
        recorded.parts().forEach((name, shape) -> {
            String successor = present.nameFor(name);
            if (successor == null) {
                removed.add(name);
            } else {
                added.remove(successor);
                compare(shape, present.part(successor), place.field(name));
            }
        });
        added.forEach(name -> newFields.put(name, place.field(name)));
        if (added.isEmpty()) {
            removed.forEach(name -> goneFields.put(place.field(name), name));
            return;
        }
        for (String name : removed) {
            add(
                    Kind.RENAME,
                    place.field(name),
                    "is gone and " + added + " is new, so it seems to have been renamed, and would be read as null",
                    "put @JsonProperty(\"" + name + "\") or @JsonAlias(\"" + name + "\") on the new field; "
                            + IF_UNRELATED,
                    place.hasObject(
                            object -> object.get(name) != null && added.stream().noneMatch(object::containsKey)));
        }
        // A payload that has none of its class's fields is never read.
        boolean hadNoField = recorded.parts().isEmpty() && place.name().isEmpty();
        for (String name : added) {
            if (hadNoField || present.required().contains(name)) {
                add(
                        Kind.UNREADABLE,
                        place.field(name),
                        "is new, and an event can't be read without it",
                        hadNoField
                                ? "publish it as a new type"
                                : "give it a type that may be null, such as Integer for int",
                        place.hasObject(object -> !object.containsKey(name)));
            }
        }
    }

    private void compareAliases(ReadableShape recorded, ReadableShape present, Place place) {
        recorded.aliases().forEach((alias, name) -> {
            if (present.nameFor(alias) == null && present.nameFor(name) != null) {
                add(
                        Kind.LOST_ALIAS,
                        place.field(name),
                        "no longer answers to '" + alias + "', and would be read as null",
                        "keep \"" + alias + "\" in its @JsonAlias",
                        place.hasObject(object -> object.get(alias) != null && !object.containsKey(name)));
            }
        });
        for (String name : recorded.parts().keySet()) {
            String successor = present.nameFor(name);
            if (successor != null && recorded.nameFor(successor) == null) {
                add(
                        Kind.ALIASED_RENAME,
                        place.field(name),
                        "is now written as '" + successor + "', which the former class reads as null",
                        "put @JsonProperty(\"" + name
                                + "\") in place of the alias, or stop the old instances before you start the new ones",
                        payload -> false);
            }
        }
    }

    private void findMovedFields() {
        goneFields.forEach((from, name) -> {
            Place to = newFields.get(name);
            if (to != null) {
                add(
                        Kind.RENAME,
                        from,
                        "seems to have moved to '" + to.name() + "', and would be read as null",
                        IF_UNRELATED,
                        from.has(value -> true).and(to.has(value -> true).negate()));
            }
        });
    }

    private void compareChoices(ReadableShape recorded, ReadableShape present, Place place) {
        Stream.concat(recorded.parts().keySet().stream(), recorded.aliases().keySet().stream())
                .forEach(name -> {
                    String successor = present.nameFor(name);
                    if (successor != null) {
                        compare(recorded.part(name), present.part(successor), place);
                    } else {
                        add(
                                recorded.parts().containsKey(name) ? Kind.UNREADABLE : Kind.LOST_ALIAS,
                                place,
                                "can no longer hold " + name,
                                "keep that name, with @JsonAlias on an enum's constant or @JsonTypeName on a class",
                                place.has(value -> mentions(value, name)));
                    }
                });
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

    private void add(Kind kind, Place field, String problem, String remedy, Predicate<Map<String, Object>> affects) {
        changes.add(new ShapeChange("The field '" + field.name() + "' " + problem + ".", remedy, kind, affects));
    }
}
