/** The outbox, delayed events, and the relay that empties them. */
@NullMarked
package dev.eda.jdbc.outbox;

import org.jspecify.annotations.NullMarked;
