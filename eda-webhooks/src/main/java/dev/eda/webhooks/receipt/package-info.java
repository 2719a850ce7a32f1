/** Publishes each delivery once: with its receipt in one transaction, or between a claim and its confirmation. */
@NullMarked
package dev.eda.webhooks.receipt;

import org.jspecify.annotations.NullMarked;
