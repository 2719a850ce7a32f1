/** The properties and beans. */
@NullMarked
package dev.eda.webhooks.outgoing.autoconfigure;

import org.jspecify.annotations.NullMarked;
