/** Real servers and real processes for EDA's own tests, which they can kill and restart. */
@NullMarked
package dev.eda.testbed;

import org.jspecify.annotations.NullMarked;
