/** Signed Stripe deliveries, sent by wrk to a server in a JVM of its own. */
@NullMarked
package dev.eda.benchmarks.webhooks;

import org.jspecify.annotations.NullMarked;
