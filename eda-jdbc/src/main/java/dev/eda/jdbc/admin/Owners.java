package dev.eda.jdbc.admin;

import dev.eda.jdbc.Statements;
import java.util.List;

/** Finds the applications or groups that have rows in a table. */
record Owners(Statements sql, String namespace) {
    /** Each is stored as namespace/name, perhaps after a broker's name and a colon. */
    List<String> in(String table, String column) {
        return sql.distinct(column, table + " where 1 = 1", " order by " + column).stream()
                .filter(name -> name.substring(0, name.indexOf('/'))
                        .replaceFirst("^.*:", "")
                        .equals(namespace))
                .toList();
    }
}
