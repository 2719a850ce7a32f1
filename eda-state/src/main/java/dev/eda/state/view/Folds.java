package dev.eda.state.view;

import dev.eda.EventEnvelope;
import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.codec.EventClass;
import dev.eda.listener.PayloadType;
import dev.eda.spi.EventPattern;
import dev.eda.state.StateViews;
import dev.eda.transport.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/** A view's rules: which events it takes, and what each does to its entity. */
public final class Folds<T> {

    /** The {@code type} is the event's present one, where it was published under an alias. */
    private record Rule<T>(@Nullable String type, StateViews.Fold<T, EventEnvelope> fold) {}

    private final Map<String, Rule<T>> byType = new TreeMap<>();
    private final Map<EventPattern, Rule<T>> byPattern = new LinkedHashMap<>();
    private final Set<String> destinations = new TreeSet<>();
    private final Set<String> ignoredIds = new TreeSet<>();
    private final List<EventClass> classes = new ArrayList<>();

    private final boolean byTenant;

    Folds(boolean byTenant) {
        this.byTenant = byTenant;
        byType.put(EventEnvelope.TOMBSTONE, new Rule<>(null, (entity, event) -> null));
    }

    <E> void add(Class<E> eventClass, StateViews.Fold<T, ? super E> fold) {
        List<EventClass> members = EventClass.membersOf(eventClass);
        Assert.isTrue(!members.isEmpty(), () -> eventClass.getName() + " has no @EdaEvent");
        PayloadType payload = new PayloadType(ResolvableType.forClass(eventClass));
        for (EventClass member : members) {
            Rule<T> rule = new Rule<>(
                    member.type(), (entity, event) -> fold.apply(entity, eventClass.cast(payload.read(event))));
            Stream.concat(Stream.of(member.type()), member.aliases().stream())
                    .forEach(type ->
                            Assert.isNull(byType.put(type, rule), () -> "The view has two folds for '" + type + "'"));
            destinations.add(member.destination());
            classes.add(member);
        }
    }

    void add(EventPattern pattern, StateViews.Fold<T, EventEnvelope> fold) {
        byPattern.put(pattern, new Rule<>(null, fold));
    }

    void follow(String destination) {
        destinations.add(Names.check("destination", destination));
    }

    void ignore(@Nullable String tenant, String eventId) {
        ignoredIds.add(TenantNames.qualify(tenant, eventId.strip()));
    }

    /** The tenant whose entity the event is about. Without a {@code TenantContext}, a view has one set of entities. */
    @Nullable
    String tenantOf(EventEnvelope event) {
        return byTenant ? event.tenant() : null;
    }

    boolean isEmpty() {
        return byType.size() == 1 && byPattern.isEmpty();
    }

    public Set<String> destinations() {
        return Collections.unmodifiableSet(destinations);
    }

    public List<EventClass> classes() {
        return List.copyOf(classes);
    }

    public Set<EventPattern> patterns() {
        return Collections.unmodifiableSet(byPattern.keySet());
    }

    /** An unreadable message counts, since it may have been one of the view's. */
    public boolean takes(Message message) {
        return (ruleFor(message.eventType()) != null || message.eventType().equals(Message.UNREADABLE))
                && !ignoredIds.contains(message.eventId())
                && (byTenant || !ignoredIds.contains(TenantNames.nameOf(message.eventId())));
    }

    public String presentType(String type) {
        Rule<T> rule = byType.get(type);
        return rule == null || rule.type() == null ? type : rule.type();
    }

    public @Nullable T apply(@Nullable T entity, EventEnvelope event) {
        Rule<T> rule = ruleFor(event.eventType());
        return rule == null ? entity : rule.fold().apply(entity, event);
    }

    private @Nullable Rule<T> ruleFor(String type) {
        Rule<T> rule = byType.get(type);
        if (rule != null) {
            return rule;
        }
        return byPattern.entrySet().stream()
                .filter(each -> each.getKey().matches(type))
                .findFirst()
                .map(Map.Entry::getValue)
                .orElse(null);
    }

    /** What can be known of the rules. A snapshot that was made with others isn't used. */
    String outline() {
        return List.of(destinations, byType.keySet(), byPattern.keySet(), ignoredIds) + (byTenant ? " by tenant" : "");
    }
}
