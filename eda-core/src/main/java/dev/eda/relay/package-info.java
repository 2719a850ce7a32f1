/** The relay, which moves committed events from the outbox to their transport. */
@NullMarked
package dev.eda.relay;

import org.jspecify.annotations.NullMarked;
