/** From {@code publish} to a provider's publish target: envelopes, interceptors and the transaction buffer. */
@NullMarked
package dev.eda.publish;

import org.jspecify.annotations.NullMarked;
