/** What the binary formats share: a schema registry with Confluent's API, its framing, and JSON as plain values. */
@NullMarked
package dev.eda.registry;

import org.jspecify.annotations.NullMarked;
