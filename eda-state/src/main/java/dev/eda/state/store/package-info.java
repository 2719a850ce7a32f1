/** Message stores: events in the order of their arrival, with indexes. */
@NullMarked
package dev.eda.state.store;

import org.jspecify.annotations.NullMarked;
