/** From a request's bytes to its reply, the same on every web stack. */
@NullMarked
package dev.eda.webhooks.intake;

import org.jspecify.annotations.NullMarked;
