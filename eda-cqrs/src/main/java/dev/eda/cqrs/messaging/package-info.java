/** Takes commands and queries to their handlers, here or in another application. */
@NullMarked
package dev.eda.cqrs.messaging;

import org.jspecify.annotations.NullMarked;
