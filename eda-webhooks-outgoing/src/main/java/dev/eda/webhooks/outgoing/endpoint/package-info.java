/** The endpoints: their checks, their secrets and their table. */
@NullMarked
package dev.eda.webhooks.outgoing.endpoint;

import org.jspecify.annotations.NullMarked;
