package dev.eda.codec;

import static java.util.Map.entry;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.json.JsonMapper;

/**
 * Decides once for each class whether a mapper keeps all that its instances hold. The application's settings and
 * modules can round, trim or shift any value, so each kind of value is tried with a sample that would show it.
 */
record LosslessClasses(JsonMapper mapper) implements Predicate<Class<?>> {

    private static final String TIME = "2027-03-01T00:30:15.123456789";
    private static final Map<Class<?>, List<Object>> SAMPLES = Map.ofEntries(
            entry(String.class, List.of("", " <B\u00e4r> & \"x\"\n")),
            entry(Boolean.class, List.of(true, false)),
            entry(Character.class, List.of(' ', '\u00e4')),
            entry(Byte.class, List.of(Byte.MIN_VALUE)),
            entry(Short.class, List.of(Short.MIN_VALUE)),
            entry(Integer.class, List.of(Integer.MIN_VALUE)),
            entry(Long.class, List.of(Long.MIN_VALUE + 1)),
            entry(Float.class, List.of(1f / 3, Float.NaN)),
            entry(Double.class, List.of(1d / 3, Double.NaN)),
            entry(BigInteger.class, List.of(BigInteger.TEN.pow(30).add(BigInteger.ONE))),
            entry(BigDecimal.class, List.of(new BigDecimal("0.123456789012345678900"), new BigDecimal("1E+3"))),
            entry(UUID.class, List.of(new UUID(1, 2))),
            entry(URI.class, List.of(URI.create("urn:eda:sample"))),
            entry(Currency.class, List.of(Currency.getInstance("EUR"))),
            entry(Instant.class, List.of(Instant.parse(TIME + "Z"))),
            entry(Duration.class, List.of(Duration.ofSeconds(90_000, 1))),
            entry(YearMonth.class, List.of(YearMonth.of(1927, 3))),
            entry(LocalDate.class, List.of(LocalDate.of(1927, 3, 1))),
            entry(LocalTime.class, List.of(LocalDateTime.parse(TIME).toLocalTime())),
            entry(LocalDateTime.class, List.of(LocalDateTime.parse(TIME))),
            entry(OffsetDateTime.class, List.of(OffsetDateTime.parse(TIME + "+09:00"))),
            entry(ZonedDateTime.class, List.of(ZonedDateTime.parse(TIME + "+09:00[Asia/Tokyo]"))));

    /** These change names or what is tolerated, and never a value. */
    private static final Set<Class<?>> HARMLESS_ANNOTATIONS = Set.of(
            JsonAlias.class,
            JsonNaming.class,
            JsonPropertyOrder.class,
            JsonPropertyDescription.class,
            JsonClassDescription.class);

    @Override
    public boolean test(Class<?> type) {
        if (type.isRecord()) {
            return isPlainRecord(type);
        }
        List<Object> samples = type.isEnum()
                ? List.<Object>of((Object[]) type.getEnumConstants())
                : SAMPLES.get(ClassUtils.resolvePrimitiveIfNecessary(type));
        return samples != null && samples.stream().allMatch(sample -> comesBack(sample, type));
    }

    private boolean comesBack(Object sample, Class<?> type) {
        try {
            return sample.equals(mapper.readValue(mapper.writeValueAsBytes(sample), type));
        } catch (JacksonException e) {
            return false;
        }
    }

    /** Any other class may do something in its getters, setters or constructor. */
    private boolean isPlainRecord(Class<?> type) {
        JsonForm form = JsonForm.of(mapper, mapper.constructType(type));
        return form.byProperties()
                && RecordCode.keepsValues(type)
                && form.fields().size() == type.getRecordComponents().length
                && mapper.serializationConfig().findMixInClassFor(type) == null
                && Stream.<AnnotatedElement[]>of(
                                new AnnotatedElement[] {type},
                                type.getInterfaces(),
                                type.getDeclaredFields(),
                                type.getDeclaredMethods(),
                                type.getDeclaredConstructors())
                        .flatMap(Arrays::stream)
                        .flatMap(element -> Arrays.stream(element.getAnnotations()))
                        .allMatch(LosslessClasses::isHarmless);
    }

    private static boolean isHarmless(Annotation annotation) {
        if (annotation instanceof JsonProperty property) {
            return property.access() == JsonProperty.Access.AUTO;
        }
        if (annotation instanceof JsonIgnoreProperties ignored) {
            return ignored.value().length == 0;
        }
        Class<?> type = annotation.annotationType();
        return HARMLESS_ANNOTATIONS.contains(type)
                || !(type.isAnnotationPresent(JacksonAnnotation.class)
                        || type.isAnnotationPresent(JacksonAnnotationsInside.class));
    }
}
