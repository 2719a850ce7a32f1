/** Signature schemes, of which providers are made. */
@NullMarked
package dev.eda.webhooks.verify;

import org.jspecify.annotations.NullMarked;
