package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.EventObject;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedConstructor;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.introspect.PotentialCreator;
import tools.jackson.databind.introspect.VisibilityChecker;
import tools.jackson.databind.json.JsonMapper;

/**
 * Teaches Jackson the ordinary classes that it would write without their data, or couldn't read back. What the
 * application has said with annotations comes first.
 */
final class PayloadIntrospector extends AnnotationIntrospectorPair {

    private static final JsonTypeInfo.Value BY_SIMPLE_NAME = JsonTypeInfo.Value.construct(
            JsonTypeInfo.Id.SIMPLE_NAME, JsonTypeInfo.As.PROPERTY, "@type", null, false, null);

    private final JsonMapper applicationMapper;

    PayloadIntrospector(AnnotationIntrospector applications, JsonMapper applicationMapper) {
        super(applications, nopInstance());
        this.applicationMapper = applicationMapper;
    }

    /** A private field that nothing gives access to stays private, unless the class would otherwise be empty. */
    @Override
    public VisibilityChecker findAutoDetectVisibility(
            MapperConfig<?> config, AnnotatedClass type, VisibilityChecker given) {
        VisibilityChecker chosen = super.findAutoDetectVisibility(config, type, given);
        // VisibilityChecker has no equals method.
        boolean isDefault =
                chosen.toString().equals(VisibilityChecker.defaultInstance().toString());
        if (!isDefault || !isPlainClass(type.getRawType())) {
            return chosen;
        }
        boolean showsNothing = showsNothing(config, type);
        return new VisibilityChecker(JsonAutoDetect.Visibility.DEFAULT) {
            @Override
            public boolean isFieldVisible(AnnotatedField field) {
                return super.isFieldVisible(field)
                        || (Fields.isApplicationClass(field.getDeclaringClass())
                                && (showsNothing || Fields.isAccessible(field.getAnnotated())));
            }
        };
    }

    private boolean showsNothing(MapperConfig<?> config, AnnotatedClass type) {
        for (AnnotatedField field : type.fields()) {
            if (Fields.isAccessible(field.getAnnotated()) || findNameForSerialization(config, field) != null) {
                return false;
            }
        }
        for (AnnotatedMethod method : type.memberMethods()) {
            boolean isGetter = method.getParameterCount() == 0
                    && method.isPublic()
                    && method.getName().matches("(get|is)\\p{Lu}.*");
            if (isGetter || findNameForSerialization(config, method) != null) {
                return false;
            }
        }
        return true;
    }

    /** Jackson doesn't connect an accessor such as {@code secret()} with its field. */
    @Override
    public boolean hasIgnoreMarker(MapperConfig<?> config, AnnotatedMember member) {
        return super.hasIgnoreMarker(config, member)
                || (member instanceof AnnotatedField field && Fields.hasIgnoredAccessor(field.getAnnotated()));
    }

    /** A primitive that isn't written is read as zero, where Jackson would refuse to give the constructor a null. */
    @Override
    public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated annotated) {
        Field field = annotated instanceof AnnotatedParameter parameter
                        && parameter.getRawType().isPrimitive()
                ? fieldFor(config, parameter)
                : null;
        boolean isLeftOut = field != null
                && (field.isAnnotationPresent(JsonIgnore.class)
                        || Fields.hasIgnoredAccessor(field)
                        || Modifier.isTransient(field.getModifiers()));
        return isLeftOut ? JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY) : super.findSetterInfo(config, annotated);
    }

    /** The longest constructor that takes only fields, whatever its visibility. Lombok's builders have such a one. */
    @Override
    public @Nullable PotentialCreator findPreferredCreator(
            MapperConfig<?> config,
            AnnotatedClass type,
            List<PotentialCreator> constructors,
            List<PotentialCreator> factories,
            Optional<PotentialCreator> withoutParameters) {
        PotentialCreator chosen = super.findPreferredCreator(config, type, constructors, factories, withoutParameters);
        if (chosen != null || withoutParameters.isPresent() || !isPlainClass(type.getRawType())) {
            return chosen;
        }
        return constructors.stream()
                .filter(constructor -> constructor.paramCount() > 1
                        && IntStream.range(0, constructor.paramCount())
                                .allMatch(index -> fieldFor(config, constructor.param(index)) != null))
                .max(Comparator.comparingInt(PotentialCreator::paramCount))
                .orElse(null);
    }

    /**
     * Jackson reads a class such as {@code Sku(String value)} from a bare string for as long as it sees no property of
     * that name. It has to go on doing so although the field has been made visible.
     */
    @Override
    public JsonCreator.@Nullable Mode findCreatorAnnotation(MapperConfig<?> config, Annotated annotated) {
        JsonCreator.Mode chosen = super.findCreatorAnnotation(config, annotated);
        if (chosen == null
                && annotated instanceof AnnotatedConstructor constructor
                && constructor.getParameterCount() == 1
                && isPlainClass(constructor.getDeclaringClass())
                && constructor.getDeclaringClass().getDeclaredConstructors().length == 1
                && findNameForDeserialization(config, constructor.getParameter(0)) == null) {
            Field field = fieldFor(config, constructor.getParameter(0));
            boolean isScalar = field != null
                    && (field.getType() == String.class || field.getType().isPrimitive());
            if (field != null && isScalar && !Fields.isBeanProperty(field)) {
                return JsonCreator.Mode.DELEGATING;
            }
        }
        return chosen;
    }

    private @Nullable Field fieldFor(MapperConfig<?> config, AnnotatedMember parameter) {
        String name = findImplicitPropertyName(config, parameter);
        return name == null
                ? null
                : ReflectionUtils.findField(parameter.getDeclaringClass(), name, parameter.getRawType());
    }

    /** Where a sealed type is declared, the value says which member it is, unless the application has its own way. */
    @Override
    public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
        JsonTypeInfo.Value chosen = super.findPolymorphicTypeInfo(config, annotated);
        Class<?> type = annotated.getRawType();
        return chosen == null
                        && annotated instanceof AnnotatedClass
                        && type.isSealed()
                        && Modifier.isAbstract(type.getModifiers())
                        && Fields.isApplicationClass(type)
                        && !applicationCanRead(type)
                ? BY_SIMPLE_NAME
                : chosen;
    }

    /** Members such as {@code Card.Failed} and {@code Bank.Failed} would otherwise be read as each other. */
    @Override
    public @Nullable String findTypeName(MapperConfig<?> config, AnnotatedClass type) {
        String chosen = super.findTypeName(config, type);
        return chosen == null
                        && super.findPolymorphicTypeInfo(config, type) == null
                        && SealedTypes.hasNamesake(type.getRawType())
                ? ClassUtils.getShortName(type.getRawType())
                : chosen;
    }

    /** The source of a Spring event is usually the bean that has published it, whose private fields are no part of the event. */
    @Override
    public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
        Object chosen = super.findSerializer(config, annotated);
        if (chosen != null
                || !(annotated instanceof AnnotatedMethod getter)
                || getter.getDeclaringClass() != EventObject.class) {
            return chosen;
        }
        return new ValueSerializer<Object>() {
            @Override
            public void serialize(Object source, JsonGenerator json, SerializationContext context) {
                json.writeTree(applicationMapper.valueToTree(source));
            }
        };
    }

    /** Jackson doesn't say whether a module has registered a deserializer, so this tries to read the type. */
    private boolean applicationCanRead(Class<?> type) {
        try {
            applicationMapper.readValue("{}", type);
            return true;
        } catch (JacksonException e) {
            return !(e instanceof InvalidDefinitionException);
        }
    }

    /** A naming strategy doesn't reach the keys of a map, such as a webhook's, so a field answers to its Java name too. */
    @Override
    public @Nullable List<PropertyName> findPropertyAliases(MapperConfig<?> config, Annotated annotated) {
        List<PropertyName> chosen = super.findPropertyAliases(config, annotated);
        if (chosen != null || !(annotated instanceof AnnotatedMember member)) {
            return chosen;
        }
        Class<?> owner = member.getDeclaringClass();
        if (config.getPropertyNamingStrategy() == null && !owner.isAnnotationPresent(JsonNaming.class)) {
            return null;
        }
        String name = javaNameOf(config, member);
        boolean isTaken = Fields.of(owner).stream()
                .map(field -> field.getAnnotation(JsonProperty.class))
                .anyMatch(property -> property != null && property.value().equals(name));
        return name == null || isTaken || findNameForDeserialization(config, member) != null
                ? null
                : List.of(PropertyName.construct(name));
    }

    private @Nullable String javaNameOf(MapperConfig<?> config, AnnotatedMember member) {
        if (member instanceof AnnotatedMethod setter && setter.getName().matches("set\\p{Lu}.*")) {
            return StringUtils.uncapitalizeAsProperty(setter.getName().substring(3));
        }
        return member instanceof AnnotatedField ? member.getName() : findImplicitPropertyName(config, member);
    }

    @Override
    public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated annotated) {
        return omittingOnlyNulls(super.findPropertyInclusion(config, annotated));
    }

    /** An empty list or a zero that was left out would come back as null, and a map's null not at all. */
    static JsonInclude.Value omittingOnlyNulls(JsonInclude.Value inclusion) {
        JsonInclude.Value values = switch (inclusion.getValueInclusion()) {
            case NON_ABSENT, NON_EMPTY, NON_DEFAULT -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL);
            default -> inclusion;
        };
        return values.getContentInclusion() == JsonInclude.Include.USE_DEFAULTS
                ? values
                : values.withContentInclusion(JsonInclude.Include.ALWAYS);
    }

    /** Jackson knows records, and its Kotlin module knows Kotlin's classes. */
    static boolean isPlainClass(Class<?> type) {
        return Fields.isApplicationClass(type) && !type.isRecord() && !KotlinDetector.isKotlinType(type);
    }
}
