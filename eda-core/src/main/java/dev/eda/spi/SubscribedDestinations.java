package dev.eda.spi;

import java.util.Set;

/**
 * The destinations that a group's listeners want.
 *
 * @param all whether one of them hears the whole namespace
 * @param named those that a listener names, itself or through its event class
 */
public record SubscribedDestinations(boolean all, Set<String> named) {}
