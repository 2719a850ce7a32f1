/** Streams of events, and the documents that are kept beside them. */
@NullMarked
package dev.eda.cqrs.store;

import org.jspecify.annotations.NullMarked;
