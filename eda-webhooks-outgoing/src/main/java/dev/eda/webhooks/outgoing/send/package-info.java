/** From an event to its endpoints. */
@NullMarked
package dev.eda.webhooks.outgoing.send;

import org.jspecify.annotations.NullMarked;
