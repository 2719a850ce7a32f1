/** How EDA talks to a database: connections, statements and the schema. Not API. */
@NullMarked
package dev.eda.jdbc;

import org.jspecify.annotations.NullMarked;
