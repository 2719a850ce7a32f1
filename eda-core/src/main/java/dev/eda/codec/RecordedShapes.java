package dev.eda.codec;

import dev.eda.EdaEvent;
import dev.eda.codec.ShapeChange.Kind;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Compares an application's event classes with the shapes that were recorded for them earlier. */
public final class RecordedShapes {

    /**
     * One class's entry.
     *
     * @param read whether the application has read the class, and not only had it
     * @param beforeRenames the shapes that the same version had before a field was renamed
     * @param subclasses by name, the shapes of the subclasses that have no {@link EdaEvent} of their own
     */
    private record Entry(
            String type,
            List<String> aliases,
            int version,
            String javaClass,
            boolean read,
            ReadableShape shape,
            List<ReadableShape> beforeRenames,
            Map<String, ReadableShape> subclasses) {

        static Entry of(JsonNode json) {
            return new Entry(
                    json.path("type").asString(),
                    json.path("aliases").valueStream().map(JsonNode::asString).toList(),
                    json.path("version").asInt(),
                    json.path("class").asString(),
                    json.path("read").asBoolean(false),
                    ReadableShape.fromJson(json.path("shape")),
                    json.path("beforeRenames")
                            .valueStream()
                            .map(ReadableShape::fromJson)
                            .toList(),
                    json.path("subclasses")
                            .propertyStream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey, each -> ReadableShape.fromJson(each.getValue()))));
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
            json.put("shape", shape.toJson());
            if (!beforeRenames.isEmpty()) {
                json.put(
                        "beforeRenames",
                        beforeRenames.stream().map(ReadableShape::toJson).toList());
            }
            if (!subclasses.isEmpty()) {
                Map<String, Object> byName = new TreeMap<>();
                subclasses.forEach((name, ofSubclass) -> byName.put(name, ofSubclass.toJson()));
                json.put("subclasses", byName);
            }
            return json;
        }
    }

    private static final ShapeChange LOST_SUBCLASS = new ShapeChange(
            "It is gone, and its events would be read as its superclass.",
            "keep a class of that name until they have been handled. If you have renamed it, the old name can be an empty subclass of the new one",
            Kind.UNREADABLE,
            payload -> true);

    private final List<Entry> entries = new ArrayList<>();
    private final List<ShapeConflict> conflicts = new ArrayList<>();
    private final List<ShapeConflict> renames = new ArrayList<>();

    /** The record is what {@link #toJson()} gave, or an empty array. */
    public RecordedShapes(byte[] record, EventClasses scanned, Payloads payloads) {
        List<Entry> recorded = JsonMapper.shared()
                .readTree(record)
                .valueStream()
                .map(Entry::of)
                .toList();
        // Classes that the application reads are matched with former entries first. A codec checks its own classes.
        List<EventClass> classes = Stream.concat(payloads.eventClassesRead(), scanned.all().stream())
                .distinct()
                .filter(type -> payloads.codecs().writerOf(type.javaClass()) == null)
                .sorted(Comparator.comparing((EventClass type) -> !payloads.isRead(type.javaClass()))
                        .thenComparing(type -> type.javaClass().getName()))
                .toList();
        Map<String, Boolean> isRead = classes.stream()
                .collect(Collectors.toMap(
                        type -> type.javaClass().getName(), type -> payloads.isRead(type.javaClass())));
        List<Entry> unclaimed = new ArrayList<>(recorded);
        for (EventClass type : classes) {
            boolean read = payloads.isRead(type.javaClass());
            Optional<Entry> former = formerEntryOf(type, read, unclaimed, isRead);
            former.ifPresent(unclaimed::remove);
            unclaimed.removeIf(entry -> isOf(type, entry));
            add(
                    type,
                    read || former.filter(Entry::read).isPresent(),
                    ReadableShape.of(payloads.mapper(), type.javaClass()),
                    subclassesOf(type, scanned, payloads),
                    former);
        }
        // The entry of a class that is gone stays, since the class may come back.
        entries.addAll(unclaimed);
        entries.sort(
                Comparator.comparing(Entry::type).thenComparing(Entry::version).thenComparing(Entry::javaClass));
    }

    /**
     * The entry of the class whose place this one has taken among those that are read. Otherwise its own, or that of a
     * class of the same type that is gone, and so has probably been renamed.
     */
    private static Optional<Entry> formerEntryOf(
            EventClass type, boolean read, List<Entry> recorded, Map<String, Boolean> isRead) {
        List<Entry> own = recorded.stream().filter(entry -> isOf(type, entry)).toList();
        List<Entry> sameType = recorded.stream()
                .filter(entry -> entry.version() == type.version() && type.answersTo(entry.type()))
                .toList();
        return Stream.of(
                        own.stream().filter(Entry::read),
                        sameType.stream()
                                .filter(entry ->
                                        read && entry.read() && !isRead.getOrDefault(entry.javaClass(), false)),
                        own.stream(),
                        sameType.stream().filter(entry -> !isRead.containsKey(entry.javaClass())))
                .flatMap(candidates -> candidates)
                .findFirst();
    }

    private static Map<String, ReadableShape> subclassesOf(EventClass type, EventClasses scanned, Payloads payloads) {
        return scanned.subclassesOf(type.javaClass()).stream()
                .filter(subclass -> !subclass.isAnonymousClass()
                        && !Modifier.isAbstract(subclass.getModifiers())
                        && type.equals(EventClass.of(subclass)))
                .collect(Collectors.toMap(Class::getName, subclass -> ReadableShape.of(payloads.mapper(), subclass)));
    }

    private static boolean isOf(EventClass type, Entry entry) {
        return entry.version() == type.version()
                && entry.javaClass().equals(type.javaClass().getName());
    }

    private void add(
            EventClass type,
            boolean read,
            ReadableShape shape,
            Map<String, ReadableShape> subclasses,
            Optional<Entry> former) {
        List<ReadableShape> beforeRenames = new ArrayList<>();
        former.ifPresent(entry -> {
            List<ShapeChange> changes = ShapeComparison.between(entry.shape(), shape);
            if (!type.answersTo(entry.type())) {
                conflicts.add(lostType(type, entry.type(), Kind.UNREADABLE));
            } else if (!changes.isEmpty()) {
                conflicts.add(new ShapeConflict(type, entry.type(), changes));
            }
            entry.aliases().stream()
                    .filter(alias -> !type.answersTo(alias))
                    .forEach(alias -> conflicts.add(lostType(type, alias, Kind.LOST_ALIAS)));
            entry.subclasses().forEach((name, earlier) -> {
                List<ShapeChange> ofSubclass = subclasses.containsKey(name)
                        ? ShapeComparison.between(earlier, subclasses.get(name))
                        : List.of(LOST_SUBCLASS);
                if (!ofSubclass.isEmpty()) {
                    conflicts.add(new ShapeConflict(type, name, entry.type(), ofSubclass));
                }
            });
            Stream.concat(entry.beforeRenames().stream(), Stream.of(entry.shape()))
                    .distinct()
                    .forEach(earlier -> {
                        List<ShapeChange> renamed = ShapeComparison.between(earlier, shape).stream()
                                .filter(ShapeChange::leavesNulls)
                                .toList();
                        if (!renamed.isEmpty() && type.answersTo(entry.type())) {
                            beforeRenames.add(earlier);
                            renames.add(new ShapeConflict(type, entry.type(), renamed));
                        }
                    });
        });
        entries.add(new Entry(
                type.type(),
                type.aliases(),
                type.version(),
                type.javaClass().getName(),
                read,
                shape,
                beforeRenames,
                subclasses));
    }

    private static ShapeConflict lostType(EventClass type, String former, Kind kind) {
        return new ShapeConflict(
                type,
                former,
                List.of(new ShapeChange(
                        "It no longer answers to the type '" + former + "', and events of that type would be skipped.",
                        "list '" + former + "' in its aliases, which needs no new version",
                        kind,
                        payload -> true)));
    }

    /** The changes since the record was made. */
    public List<ShapeConflict> conflicts() {
        return conflicts;
    }

    /** The fields that have ever been renamed within a class's present version. */
    public List<ShapeConflict> renames() {
        return renames;
    }

    /** The record with the present classes in it, laid out so that a change to it makes a small diff. */
    public byte[] toJson() {
        DefaultIndenter lines = new DefaultIndenter("  ", "\n");
        return JsonMapper.shared()
                .writer()
                .with(new DefaultPrettyPrinter().withObjectIndenter(lines).withArrayIndenter(lines))
                .writeValueAsBytes(entries.stream().map(Entry::toJson).toList());
    }
}
