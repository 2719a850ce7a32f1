/** From a provider to the listeners: the group consumer, its windows, lanes by key, fan-out and parking. */
@NullMarked
package dev.eda.consume;

import org.jspecify.annotations.NullMarked;
