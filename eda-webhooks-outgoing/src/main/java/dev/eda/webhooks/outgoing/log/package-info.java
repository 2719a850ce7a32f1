/** The delivery log. */
@NullMarked
package dev.eda.webhooks.outgoing.log;

import org.jspecify.annotations.NullMarked;
