/** What applications plug into the webhook endpoint: validators of their own, and tenants' secrets. */
@NullMarked
package dev.eda.webhooks;

import org.jspecify.annotations.NullMarked;
