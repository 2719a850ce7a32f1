/** The adapter for Redis Streams. */
@NullMarked
package dev.eda.redis;

import org.jspecify.annotations.NullMarked;
