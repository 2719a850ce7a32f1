/** What users and operators read and repeat. */
@NullMarked
package dev.eda.webhooks.outgoing.operate;

import org.jspecify.annotations.NullMarked;
