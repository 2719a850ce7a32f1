/** The receipts of the inbox and of webhooks, and their commit with the events. */
@NullMarked
package dev.eda.jdbc.inbox;

import org.jspecify.annotations.NullMarked;
