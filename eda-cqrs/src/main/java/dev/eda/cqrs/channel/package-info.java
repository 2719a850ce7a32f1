/** Where commands, queries, replies and deadlines travel. */
@NullMarked
package dev.eda.cqrs.channel;

import org.jspecify.annotations.NullMarked;
