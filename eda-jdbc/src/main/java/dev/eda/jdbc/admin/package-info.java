/** The statements behind operations, monitoring and the console. */
@NullMarked
package dev.eda.jdbc.admin;

import org.jspecify.annotations.NullMarked;
