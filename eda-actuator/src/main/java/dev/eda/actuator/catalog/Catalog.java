package dev.eda.actuator.catalog;

import dev.eda.PayloadCodec;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import dev.eda.codec.Payloads;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The application's event classes: those in its packages, and those that its listeners and other readers take. */
public final class Catalog {

    private final ListenerRegistry listeners;
    private final Payloads payloads;
    private final EventClasses scanned;
    private final Supplier<Stream<Readers>> modules;

    public Catalog(
            EventClasses scanned, ListenerRegistry listeners, Payloads payloads, Supplier<Stream<Readers>> modules) {
        this.modules = modules;
        this.scanned = scanned;
        this.listeners = listeners;
        this.payloads = payloads;
    }

    public List<Readers.Reader> readers() {
        return modules.get().flatMap(module -> module.readers().stream()).toList();
    }

    /** The classes in the application's own packages, and the events of its aggregates. */
    public Stream<EventClass> ownClasses() {
        return Stream.concat(
                scanned.all().stream(),
                classesOf(readers().stream()
                        .filter(reader -> reader.kind() == Readers.Kind.AGGREGATE)
                        .flatMap(reader -> reader.selectors().stream())));
    }

    private static Stream<EventClass> classesOf(Stream<Selector> selectors) {
        return selectors
                .flatMap(selector -> selector.eventClasses().stream())
                .flatMap(type -> Stream.ofNullable(EventClass.of(type)));
    }

    /** One for each destination and type: the newest version. */
    public List<EventClass> classes() {
        Stream<Selector> selectors = Stream.concat(
                        listeners.listeners().stream().map(Listener::selectors),
                        readers().stream().map(Readers.Reader::selectors))
                .flatMap(List::stream);
        return List.copyOf(Stream.concat(classesOf(selectors), scanned.all().stream())
                .collect(Collectors.toMap(
                        type -> type.type() + "\n" + type.destination(),
                        type -> type,
                        BinaryOperator.maxBy(Comparator.comparingInt(EventClass::version)),
                        TreeMap::new))
                .values());
    }

    /** A JSON Schema of the payload, as the application's Jackson settings write it. */
    public Map<String, Object> schemaOf(EventClass type) {
        PayloadCodec codec = payloads.codecs().writerOf(type.javaClass());
        return codec == null
                ? PayloadSchema.of(payloads.mapper(), type.javaClass())
                : Map.of("contentMediaType", codec.contentType());
    }

    /** Whether EDA has such events for its own sake, as it has replies and deadlines. */
    public static boolean isInternal(String destination, String type) {
        return type.startsWith("eda.") || destination.equals("eda-replies") || destination.equals("eda-deadlines");
    }
}
