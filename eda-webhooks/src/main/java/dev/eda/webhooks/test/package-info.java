/** For applications' tests. */
@NullMarked
package dev.eda.webhooks.test;

import org.jspecify.annotations.NullMarked;
