/** Offers the {@code database} provider when the application has a {@code DataSource}. */
@NullMarked
package dev.eda.jdbc.autoconfigure;

import org.jspecify.annotations.NullMarked;
