/** The encryption of personal data and of secrets, and the keys for it. */
@NullMarked
package dev.eda.privacy;

import org.jspecify.annotations.NullMarked;
