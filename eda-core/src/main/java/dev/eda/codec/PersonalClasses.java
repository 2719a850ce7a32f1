package dev.eda.codec;

import dev.eda.DataSubject;
import dev.eda.EdaConfigurationException;
import dev.eda.EventKey;
import dev.eda.PersonalData;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.json.JsonMapper;

/** Where a class has {@link PersonalData}, and the checks that all of it can be encrypted. */
public final class PersonalClasses {

    private static final ClassValue<Set<String>> MARKED = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
            return Fields.isApplicationClass(type) ? membersWith(PersonalData.class, type) : Set.of();
        }
    };

    private static final ClassValue<Boolean> HOLDS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return reaches(type, new HashSet<>());
        }
    };

    private static final ClassValue<Optional<KeyReader>> SUBJECT = new ClassValue<>() {
        @Override
        protected Optional<KeyReader> computeValue(Class<?> type) {
            return Optional.ofNullable(
                    Fields.isApplicationClass(type) ? KeyReader.find(type, DataSubject.class) : null);
        }
    };

    private PersonalClasses() {}

    /** The Java names of the class's own personal properties. */
    public static Set<String> propertiesOf(Class<?> type) {
        return MARKED.get(type);
    }

    /** Whether the class, or one that is declared in it at any depth, has a personal property. */
    public static boolean holdsAny(Class<?> type) {
        return HOLDS.get(type);
    }

    static Optional<KeyReader> subjectOf(Class<?> type) {
        return SUBJECT.get(type);
    }

    private static Set<String> membersWith(Class<? extends Annotation> mark, Class<?> type) {
        Set<String> names = new TreeSet<>();
        Set<String> fields = new HashSet<>();
        ReflectionUtils.doWithFields(type, field -> {
            fields.add(field.getName());
            if (field.isAnnotationPresent(mark)) {
                names.add(field.getName());
            }
        });
        for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
            if (AnnotatedElementUtils.hasAnnotation(method, mark)) {
                String name = method.getName();
                names.add(
                        fields.contains(name)
                                ? name
                                : StringUtils.uncapitalizeAsProperty(
                                        name.replaceFirst("^(get|is|set)(?=\\p{Lu})", "")));
            }
        }
        return names;
    }

    private static boolean reaches(Class<?> type, Set<Class<?>> seen) {
        try {
            return seen.add(type)
                    && (!propertiesOf(type).isEmpty() || partsOf(type).anyMatch(part -> reaches(part, seen)));
        } catch (LinkageError | IllegalStateException | TypeNotPresentException e) {
            // A library's class may name an optional one. Jackson can't write such a class either.
            return false;
        }
    }

    private static Stream<Class<?>> partsOf(Class<?> type) {
        return Stream.concat(
                Fields.isApplicationClass(type)
                        ? Fields.of(type).stream().flatMap(PersonalClasses::classesIn)
                        : Stream.empty(),
                Stream.ofNullable(type.getPermittedSubclasses()).flatMap(Arrays::stream));
    }

    private static Stream<Class<?>> classesIn(Field field) {
        return classesIn(field.getGenericType());
    }

    private static Stream<Class<?>> classesIn(Type type) {
        if (type instanceof Class<?> plain) {
            return plain.isArray() ? classesIn(plain.getComponentType()) : Stream.of(plain);
        }
        Stream<Type> parts = Stream.empty();
        if (type instanceof ParameterizedType generic) {
            parts = Stream.concat(Stream.of(generic.getRawType()), Stream.of(generic.getActualTypeArguments()));
        } else if (type instanceof GenericArrayType array) {
            parts = Stream.of(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            parts = Stream.of(wildcard.getUpperBounds());
        }
        return parts.flatMap(PersonalClasses::classesIn);
    }

    /** Throws {@link EdaConfigurationException} if a personal value in the class would have no subject, or be written in the clear. */
    static void check(Class<?> type, JsonMapper mapper) {
        check(type, false, mapper, new HashSet<>());
    }

    private static void check(Class<?> type, boolean insideSubject, JsonMapper mapper, Set<List<?>> seen) {
        if (!holdsAny(type) || !seen.add(List.of(type, insideSubject))) {
            return;
        }
        boolean hasSubject = insideSubject || subjectOf(type).isPresent();
        if (!Modifier.isAbstract(type.getModifiers())) {
            refuseOwnSerializer(type, JsonForm.of(mapper, mapper.constructType(type)));
            if (!hasSubject && !propertiesOf(type).isEmpty()) {
                throw new EdaConfigurationException(
                        type.getName() + " has @PersonalData, and nothing says whose it is.",
                        "Put @DataSubject on a component that identifies the person, there or in a class that holds it.");
            }
        }
        Set<String> identifying = membersWith(EventKey.class, type);
        identifying.addAll(membersWith(DataSubject.class, type));
        identifying.stream().filter(propertiesOf(type)::contains).forEach(name -> refuseAsIdentifier(type, name));
        for (Field field : Fields.of(type)) {
            if (!propertiesOf(type).contains(field.getName())
                    && classesIn(field).anyMatch(PersonalClasses::holdsAny)) {
                if (identifying.contains(field.getName())
                        || holdsAny(ResolvableType.forField(field)
                                .asMap()
                                .getGeneric(0)
                                .toClass())) {
                    refuseAsIdentifier(type, field.getName());
                }
                if (field.isAnnotationPresent(JsonSerialize.class)) {
                    throw ownSerializer(type.getName() + "." + field.getName());
                }
            }
        }
        partsOf(type).forEach(part -> check(part, hasSubject, mapper, seen));
    }

    private static void refuseAsIdentifier(Class<?> type, String name) {
        throw new EdaConfigurationException(
                type.getName() + "." + name
                        + " is a key or a subject, and so is written in the clear, but it has @PersonalData.",
                "Identify the person by an id that means nothing by itself, and keep the personal value in another component.");
    }

    static void refuseOwnSerializer(Class<?> type, JsonForm form) {
        if (!form.byProperties() && holdsAny(type)) {
            throw ownSerializer(type.getName());
        }
    }

    private static EdaConfigurationException ownSerializer(String place) {
        return new EdaConfigurationException(
                place + " holds @PersonalData, and isn't written property by property, so that couldn't be encrypted.",
                "Do without its serializer or @JsonValue, or move the @PersonalData to the component that holds it as a whole.");
    }
}
