/** How EDA talks to a database: connections, dialects and the schema. Not API. */
@NullMarked
package dev.eda.jdbc;

import org.jspecify.annotations.NullMarked;
