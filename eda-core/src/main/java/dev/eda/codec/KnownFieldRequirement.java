package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;

/**
 * Refuses a payload that has none of its class's fields. Jackson would make an object of nulls from any JSON object,
 * and the listener would take that for the event.
 */
final class KnownFieldRequirement extends ValueDeserializerModifier {

    /** The attribute of a reader that gets a whole payload although the parser has begun with its envelope. */
    static final Object IN_ENVELOPE = new Object();

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier description, ValueDeserializer<?> usual) {
        List<Annotated> members = membersOf(description.getClassInfo());
        if (!(usual instanceof BeanDeserializerBase bean)
                || bean.getPropertyCount() == 0
                || bean.getValueInstantiator().canCreateUsingDelegate()
                || config.getProblemHandlers() != null
                || members.stream()
                        .anyMatch(member -> member.hasAnnotation(JsonAnySetter.class)
                                || member.hasAnnotation(JsonUnwrapped.class))) {
            return usual;
        }
        boolean anyCase = config.isEnabled(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
                || Boolean.TRUE.equals(description
                        .findExpectedFormat(description.getBeanClass())
                        .getFeature(JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES));
        Set<String> names = anyCase ? new TreeSet<>(String.CASE_INSENSITIVE_ORDER) : new HashSet<>();
        description.get().findProperties().forEach(property -> names.add(property.getName()));
        bean.properties().forEachRemaining(property -> {
            names.add(property.getName());
            property.findAliases(config).forEach(alias -> names.add(alias.getSimpleName()));
        });
        boolean omitsNulls = config.getDefaultPropertyInclusion().getValueInclusion() == JsonInclude.Include.NON_NULL
                || members.stream().anyMatch(member -> member.hasAnnotation(JsonInclude.class));
        return new Checking(usual, names, omitsNulls);
    }

    private static List<Annotated> membersOf(AnnotatedClass type) {
        List<Annotated> members = new ArrayList<>(List.of(type));
        if (Fields.isApplicationClass(type.getRawType())) {
            type.fields().forEach(members::add);
            type.memberMethods().forEach(members::add);
            type.getConstructors().forEach(constructor -> {
                for (int i = 0; i < constructor.getParameterCount(); i++) {
                    members.add(constructor.getParameter(i));
                }
            });
        }
        return members;
    }

    private static final class Checking extends DelegatingDeserializer {

        private final Set<String> names;
        /** If so, an empty object is what the class itself writes when all its fields are null. */
        private final boolean omitsNulls;

        Checking(ValueDeserializer<?> usual, Set<String> names, boolean omitsNulls) {
            super(usual);
            this.names = names;
            this.omitsNulls = omitsNulls;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
            return new Checking(other, names, omitsNulls);
        }

        /** Only a whole payload is checked, since other people's JSON often has an empty object where a part is absent. */
        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            ValueDeserializer<?> contextual = super.createContextual(context, property);
            return property == null ? contextual : contextual.getDelegatee();
        }

        /** It skips the unknown fields that come first, as Jackson would, and so reads nothing twice. */
        @Override
        public Object deserialize(JsonParser json, DeserializationContext context) {
            if (!json.isExpectedStartObjectToken()
                    || !(json.streamReadContext().getParent().inRoot() || context.getAttribute(IN_ENVELOPE) != null)) {
                return super.deserialize(json, context);
            }
            String name = json.nextName();
            if (name == null && omitsNulls) {
                return super.deserialize(json, context);
            }
            boolean failsOnUnknown = context.isEnabled(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
            for (; name != null; name = json.nextName()) {
                if (names.contains(name) || failsOnUnknown) {
                    return super.deserialize(json, context);
                }
                json.nextToken();
                json.skipChildren();
            }
            throw InvalidDefinitionException.from(
                    json, "it has none of the fields " + new TreeSet<>(names), context.constructType(handledType()));
        }
    }
}
