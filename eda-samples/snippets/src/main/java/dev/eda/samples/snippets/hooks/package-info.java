/** Examples of extending the webhook endpoint. */
@NullMarked
package dev.eda.samples.snippets.hooks;

import org.jspecify.annotations.NullMarked;
