/** What a group keeps beside its cursors: parking, receipts and the roster. */
@NullMarked
package dev.eda.jdbc.store;

import org.jspecify.annotations.NullMarked;
