/**
 * The endpoint on Spring MVC and on WebFlux. A signing provider is answered by a filter just ahead of Spring
 * Security's, at its exact path, since the signature is its authentication; no security rule is added or changed.
 * Anything else goes through the application's security to a controller.
 */
@NullMarked
package dev.eda.webhooks.web;

import org.jspecify.annotations.NullMarked;
