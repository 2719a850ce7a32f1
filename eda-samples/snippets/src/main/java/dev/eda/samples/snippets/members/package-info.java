/** Spring's own transactional listeners, made durable. */
@NullMarked
package dev.eda.samples.snippets.members;

import org.jspecify.annotations.NullMarked;
