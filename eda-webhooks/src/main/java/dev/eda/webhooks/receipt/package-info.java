/** Receipts in a cache. */
@NullMarked
package dev.eda.webhooks.receipt;

import org.jspecify.annotations.NullMarked;
