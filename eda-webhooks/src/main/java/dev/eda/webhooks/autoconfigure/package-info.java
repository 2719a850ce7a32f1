/** The {@code eda.webhooks.*} properties, and the beans that they make. */
@NullMarked
package dev.eda.webhooks.autoconfigure;

import org.jspecify.annotations.NullMarked;
