/** What each provider does, as data, and what the configuration makes of that. */
@NullMarked
package dev.eda.webhooks.provider;

import org.jspecify.annotations.NullMarked;
