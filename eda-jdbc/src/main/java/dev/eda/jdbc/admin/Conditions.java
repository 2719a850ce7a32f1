package dev.eda.jdbc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.Names;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.SqlDialect;
import dev.eda.store.Inspection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conditions of a query on a table of events, with their values. */
final class Conditions {

    private static final Pattern NOT_PLAIN = Pattern.compile("[^\\w.-]+");

    private final StringJoiner text = new StringJoiner(" and ");
    private final List<Object> values = new ArrayList<>();

    /** It is left out if a value is null. */
    Conditions and(String condition, @Nullable Object... given) {
        if (Stream.of(given).allMatch(Objects::nonNull)) {
            text.add(condition);
            Stream.of(given).map(Objects::requireNonNull).forEach(values::add);
        }
        return this;
    }

    Conditions containing(String column, @Nullable String part) {
        return and(
                "lower(" + column + ") like ? escape '!'",
                part == null ? null : "%" + MessageRows.literally(checked(part).toLowerCase(Locale.ROOT)) + "%");
    }

    Conditions ofTenant(@Nullable String tenant) {
        return tenant == null ? this : and(MessageRows.isOfTenant(tenant, values));
    }

    /** The column has this key or id, with any tenant or none. */
    Conditions naming(String column, @Nullable String name) {
        return name == null ? this : and(named(column, name));
    }

    Conditions matching(Inspection.Search search, SqlDialect dialect) {
        String value = search.value();
        ofTenant(search.tenant());
        return value == null
                ? this
                : switch (search.field()) {
                    case ID -> naming("event_id", value);
                    case KEY -> naming("event_key", value);
                    case TYPE -> and("event_type = ?", checked(value));
                    case ID_OR_TYPE -> and("(" + named("event_id", value) + " or event_type = ?)", value);
                    case CORRELATION -> and(dialect.contains("body"), inBody(value));
                    case ANY ->
                        and(
                                "(" + named("event_id", value) + " or " + named("event_key", value)
                                        + " or event_type = ? or " + dialect.contains("body") + ")",
                                value,
                                inBody(value));
                };
    }

    String text() {
        return text.toString();
    }

    Object[] values() {
        return values.toArray();
    }

    /** It adds its values at once, so it has to come first in its condition. */
    private String named(String column, String name) {
        return MessageRows.isOfAnyTenant(column, checked(name), values);
    }

    /** Only a run of plain characters is looked for, since JSON may have escaped the others. */
    private static byte[] inBody(String value) {
        return NOT_PLAIN
                .splitAsStream(checked(value))
                .max(Comparator.comparingInt(String::length))
                .orElse("")
                .getBytes(UTF_8);
    }

    private static String checked(String given) {
        return Names.check("search text", given);
    }
}
