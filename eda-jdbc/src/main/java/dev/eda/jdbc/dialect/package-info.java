/** One dialect for each database, and the parts that only that database uses. Not API. */
@NullMarked
package dev.eda.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
