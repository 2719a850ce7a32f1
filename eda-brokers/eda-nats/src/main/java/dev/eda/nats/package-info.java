/** The adapter for NATS JetStream. */
@NullMarked
package dev.eda.nats;

import org.jspecify.annotations.NullMarked;
