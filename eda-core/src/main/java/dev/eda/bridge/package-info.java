/** Takes messages in once, for the inbox and for webhooks, and hands events to sinks. */
@NullMarked
package dev.eda.bridge;

import org.jspecify.annotations.NullMarked;
