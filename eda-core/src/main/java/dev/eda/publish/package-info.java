/** From {@code publish} to a provider's outlet: envelopes, interceptors and the transaction buffer. */
@NullMarked
package dev.eda.publish;

import org.jspecify.annotations.NullMarked;
