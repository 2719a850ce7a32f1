/** Webhooks that the application sends to its customers. */
@NullMarked
package dev.eda.webhooks.outgoing;

import org.jspecify.annotations.NullMarked;
