package dev.eda.autoconfigure;

import dev.eda.EventEnvelope;
import dev.eda.codec.EventClasses;
import dev.eda.engine.Engine;
import dev.eda.spi.EventPattern;
import dev.eda.spi.KnownEvents;
import dev.eda.spi.Listener;
import dev.eda.spi.ReservedDestinations;
import dev.eda.spi.Selector;
import dev.eda.spi.Spelling;
import dev.eda.transport.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Names the listeners whose pattern or destination matches nothing that the application knows of. It doesn't stop the
 * start, because other applications publish too, and so does code that has no event class.
 */
final class MisspeltListeners {

    private static final Log log = LogFactory.getLog(MisspeltListeners.class);

    private final Set<String> destinations = new TreeSet<>();
    private final Map<String, EventPattern> types = new TreeMap<>();
    /** The destinations that may carry any type. */
    private final Set<String> openDestinations = new TreeSet<>();

    MisspeltListeners(List<KnownEvents> known) {
        for (KnownEvents events : known) {
            destinations.add(events.destination());
            if (events.types() == null) {
                openDestinations.add(events.destination());
            } else {
                types.put(events.types().toString(), events.types());
            }
        }
    }

    /** What the application's event classes and its properties name. */
    static List<KnownEvents> knownTo(Engine engine, EventClasses scanned) {
        List<KnownEvents> known = new ArrayList<>();
        Stream.concat(scanned.all().stream(), engine.payloads().eventClassesRead())
                .forEach(event -> Stream.concat(Stream.of(event.type()), event.aliases().stream())
                        .forEach(type -> known.add(new KnownEvents(event.destination(), EventPattern.literal(type)))));
        engine.settings().destinations().forEach((name, destination) -> {
            Destination.Raw raw =
                    destination.foreign() == null ? null : destination.foreign().raw();
            known.add(new KnownEvents(name, null));
            if (raw != null && raw.type().constant() != null) {
                known.add(new KnownEvents(name, EventPattern.literal(raw.type().constant())));
            }
        });
        return known;
    }

    void report(List<Listener> listeners) {
        for (Listener listener : listeners) {
            for (Selector selector : listener.selectors()) {
                if (selector.destinations().stream().noneMatch(ReservedDestinations::contains)) {
                    report(listener, selector);
                }
            }
        }
    }

    private void report(Listener listener, Selector selector) {
        selector.destinations().stream()
                .filter(destination -> !destinations.contains(destination))
                .forEach(destination -> warn(listener, "destination", destination, destinations));
        if (selector.destinations().stream().noneMatch(openDestinations::contains)) {
            // Most patterns are a known type itself, which spares comparing each with every type.
            selector.patterns().stream()
                    .filter(pattern -> !types.containsKey(pattern.toString()))
                    .filter(pattern -> !pattern.matches(EventEnvelope.TOMBSTONE)
                            && types.values().stream().noneMatch(pattern::overlaps))
                    .forEach(pattern -> warn(listener, "event type", pattern.toString(), types.keySet()));
        }
    }

    private static void warn(Listener listener, String what, String name, Set<String> known) {
        if (known.isEmpty()) {
            return;
        }
        // A pattern such as "order.*" is compared with as much of each name as it spells out.
        String stem = name.replaceFirst("\\*$", "");
        List<String> candidates = List.copyOf(known);
        List<String> compared = candidates.stream()
                .map(each -> stem.equals(name) ? each : each.substring(0, Math.min(each.length(), stem.length())))
                .toList();
        String nearest = candidates.get(compared.indexOf(Spelling.nearest(stem, compared)));
        log.warn("The listener " + listener.id() + " listens to '" + name + "', which matches no " + what
                + " that this application knows of. Did you mean '" + nearest + "'?");
    }
}
