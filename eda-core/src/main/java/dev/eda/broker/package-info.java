/** What every broker provider shares: names, the wire contract, ordered sending and dead letters. */
@NullMarked
package dev.eda.broker;

import org.jspecify.annotations.NullMarked;
