/** The HTTP request, and where it may go. */
@NullMarked
package dev.eda.webhooks.outgoing.web;

import org.jspecify.annotations.NullMarked;
