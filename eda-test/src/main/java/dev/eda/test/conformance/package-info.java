/** One suite that proves EDA's promises on any provider. It needs JUnit, Awaitility and Spring Boot's JDBC starter. */
@NullMarked
package dev.eda.test.conformance;

import org.jspecify.annotations.NullMarked;
