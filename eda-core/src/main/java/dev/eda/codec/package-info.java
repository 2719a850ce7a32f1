/** Event classes, their versions, and the wire format. */
@NullMarked
package dev.eda.codec;

import org.jspecify.annotations.NullMarked;
