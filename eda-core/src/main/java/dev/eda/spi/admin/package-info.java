/** What storage offers to operators. */
@NullMarked
package dev.eda.spi.admin;

import org.jspecify.annotations.NullMarked;
