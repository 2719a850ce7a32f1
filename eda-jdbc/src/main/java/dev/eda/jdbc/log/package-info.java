/** The {@code database} provider: an append-only log, which groups read through leased cursors. */
@NullMarked
package dev.eda.jdbc.log;

import org.jspecify.annotations.NullMarked;
