package dev.eda.actuator.catalog;

import dev.eda.PayloadCodec;
import dev.eda.codec.EventClass;
import dev.eda.codec.EventClasses;
import dev.eda.codec.Payloads;
import dev.eda.listener.ListenerRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The application's event classes: those in its packages, and those that its listeners take. */
public final class Catalog {

    private final ListenerRegistry listeners;
    private final Payloads payloads;
    private final EventClasses scanned;

    public Catalog(EventClasses scanned, ListenerRegistry listeners, Payloads payloads) {
        this.scanned = scanned;
        this.listeners = listeners;
        this.payloads = payloads;
    }

    /** One for each destination and type: the newest version. */
    public List<EventClass> classes() {
        Stream<Class<?>> heard = listeners.listeners().stream()
                .flatMap(listener -> listener.selectors().stream())
                .flatMap(selector -> selector.eventClasses().stream());
        return List.copyOf(
                Stream.concat(heard.flatMap(type -> Stream.ofNullable(EventClass.of(type))), scanned.all().stream())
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
}
