package dev.eda.codec;

import dev.eda.codec.ShapeChange.Kind;
import dev.eda.codec.ShapeEntry.Shapes;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.databind.json.JsonMapper;

/** Compares an application's event classes with the shapes that were recorded for them earlier. */
public final class RecordedShapes {

    private static final Log log = LogFactory.getLog(RecordedShapes.class);

    private final List<ShapeEntry> entries = new ArrayList<>();
    private final List<ShapeConflict> conflicts = new ArrayList<>();
    private final List<ShapeConflict> renames = new ArrayList<>();

    /** The record is what {@link #toJson()} gave, or an empty array. */
    public RecordedShapes(byte[] record, EventClasses scanned, Payloads payloads) {
        List<ShapeEntry> recorded = JsonMapper.shared()
                .readTree(record)
                .valueStream()
                .map(ShapeEntry::of)
                .toList();
        // Classes that the application reads are matched with former entries first. A codec checks its own classes.
        List<EventClass> classes = Stream.concat(payloads.eventClassesRead(), scanned.all().stream())
                .distinct()
                .filter(type -> payloads.codecs().writerOf(type.javaClass()) == null)
                .sorted(Comparator.comparing((EventClass type) -> !payloads.isRead(type))
                        .thenComparing(type -> type.javaClass().getName()))
                .toList();
        Map<String, Boolean> isRead = classes.stream()
                .collect(Collectors.toMap(type -> type.javaClass().getName(), type -> payloads.isRead(type)));
        List<ShapeEntry> unclaimed = new ArrayList<>(recorded);
        for (EventClass type : classes) {
            boolean read = payloads.isRead(type);
            Optional<ShapeEntry> former = formerEntryOf(type, read, unclaimed, isRead);
            former.ifPresent(unclaimed::remove);
            unclaimed.removeIf(entry -> isOf(type, entry));
            Map<String, ReadableShape> subclasses = subclassesOf(type, scanned, payloads);
            // An upcaster converts the fields of an older version's event, but not the name of its subclass.
            unclaimed.replaceAll(entry -> {
                if (!isOlderVersionOf(type, entry)) {
                    return entry;
                }
                findLostSubclasses(type, entry, subclasses.keySet());
                return entry.withoutSubclasses();
            });
            add(
                    type,
                    read || former.filter(ShapeEntry::read).isPresent(),
                    ReadableShape.of(payloads.mapper(), type.javaClass()),
                    subclasses,
                    former);
        }
        // The entry of a class that is gone stays, since the class may come back.
        entries.addAll(unclaimed);
        entries.sort(Comparator.comparing(ShapeEntry::type)
                .thenComparing(ShapeEntry::version)
                .thenComparing(ShapeEntry::javaClass));
    }

    /**
     * The entry of the class whose place this one has taken among those that are read. Otherwise its own, or that of a
     * class of the same type that is gone, and so has probably been renamed.
     */
    private static Optional<ShapeEntry> formerEntryOf(
            EventClass type, boolean read, List<ShapeEntry> recorded, Map<String, Boolean> isRead) {
        List<ShapeEntry> own =
                recorded.stream().filter(entry -> isOf(type, entry)).toList();
        List<ShapeEntry> sameType = recorded.stream()
                .filter(entry -> entry.version() == type.version() && type.answersTo(entry.type()))
                .toList();
        return Stream.of(
                        own.stream().filter(ShapeEntry::read),
                        sameType.stream()
                                .filter(entry ->
                                        read && entry.read() && !isRead.getOrDefault(entry.javaClass(), false)),
                        own.stream(),
                        sameType.stream().filter(entry -> !isRead.containsKey(entry.javaClass())))
                .flatMap(candidates -> candidates)
                .findFirst();
    }

    private static Map<String, ReadableShape> subclassesOf(EventClass type, EventClasses scanned, Payloads payloads) {
        Map<String, ReadableShape> shapes = new TreeMap<>();
        for (Class<?> subclass : scanned.subclassesOf(type.javaClass())) {
            try {
                if (!subclass.isAnonymousClass()
                        && !Modifier.isAbstract(subclass.getModifiers())
                        && type.equals(EventClass.of(subclass))) {
                    shapes.put(subclass.getName(), ReadableShape.of(payloads.mapper(), subclass));
                }
            } catch (LinkageError | TypeNotPresentException | IllegalArgumentException e) {
                // Such a class can't be published or read, and whoever tries is told why.
                log.debug("The subclass " + subclass.getName() + " isn't recorded", e);
            }
        }
        return shapes;
    }

    private static boolean isOf(EventClass type, ShapeEntry entry) {
        return entry.version() == type.version()
                && entry.javaClass().equals(type.javaClass().getName());
    }

    private static boolean isOlderVersionOf(EventClass type, ShapeEntry entry) {
        return entry.version() < type.version()
                && entry.javaClass().equals(type.javaClass().getName());
    }

    private void add(
            EventClass type,
            boolean read,
            ReadableShape shape,
            Map<String, ReadableShape> subclasses,
            Optional<ShapeEntry> former) {
        former.ifPresent(entry -> {
            if (!type.answersTo(entry.type())) {
                conflicts.add(lostType(type, entry.type(), Kind.UNREADABLE));
            }
            entry.aliases().stream()
                    .filter(alias -> !type.answersTo(alias))
                    .forEach(alias -> conflicts.add(lostType(type, alias, Kind.LOST_ALIAS)));
            findLostSubclasses(type, entry, subclasses.keySet());
        });
        Optional<ShapeEntry> sameType = former.filter(entry -> type.answersTo(entry.type()));
        Shapes own = compare(type, null, shape, sameType);
        Map<String, Shapes> ofSubclasses = new TreeMap<>();
        subclasses.forEach((name, present) -> ofSubclasses.put(name, compare(type, name, present, sameType)));
        entries.add(new ShapeEntry(
                type.type(), type.aliases(), type.version(), type.javaClass().getName(), read, own, ofSubclasses));
    }

    /** Notes how the class or one of its subclasses has changed, and returns what is to be recorded for it. */
    private Shapes compare(
            EventClass type, @Nullable String subclass, ReadableShape present, Optional<ShapeEntry> former) {
        Shapes recorded = former.map(entry ->
                        subclass == null ? entry.shapes() : entry.subclasses().get(subclass))
                .orElse(null);
        if (recorded == null) {
            return new Shapes(present, List.of());
        }
        String formerType = former.orElseThrow().type();
        List<ShapeChange> changes = ShapeComparison.between(recorded.present(), present);
        if (!changes.isEmpty()) {
            conflicts.add(new ShapeConflict(type, subclass, formerType, changes));
        }
        List<ReadableShape> beforeRenames = new ArrayList<>();
        Stream.concat(recorded.beforeRenames().stream(), Stream.of(recorded.present()))
                .distinct()
                .forEach(earlier -> {
                    List<ShapeChange> renamed = ShapeComparison.between(earlier, present).stream()
                            .filter(ShapeChange::leavesNulls)
                            .toList();
                    if (!renamed.isEmpty()) {
                        beforeRenames.add(earlier);
                        renames.add(new ShapeConflict(type, subclass, formerType, renamed));
                    }
                });
        return new Shapes(present, beforeRenames);
    }

    /** As with fields, a subclass that goes while another one comes is taken to have been renamed. */
    private void findLostSubclasses(EventClass type, ShapeEntry former, Set<String> present) {
        boolean isRename = !former.subclasses().keySet().containsAll(present);
        ShapeChange loss = new ShapeChange(
                "It is gone, and its events would be read as its superclass.",
                isRename
                        ? "keep its old name as an empty subclass of the new one, until its events have been handled"
                        : "keep it until its events have been handled",
                isRename ? Kind.RENAMED_SUBCLASS : Kind.REMOVED_SUBCLASS,
                payload -> true);
        former.subclasses().keySet().stream()
                .filter(name -> !present.contains(name))
                .forEach(name -> conflicts.add(new ShapeConflict(type, name, former.type(), List.of(loss))));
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
                .writeValueAsBytes(entries.stream().map(ShapeEntry::toJson).toList());
    }
}
