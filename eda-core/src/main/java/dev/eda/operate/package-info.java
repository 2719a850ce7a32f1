/** What an operator can do and see: operations, their jobs, and looking at what is stored. */
@NullMarked
package dev.eda.operate;

import org.jspecify.annotations.NullMarked;
