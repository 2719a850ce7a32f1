package dev.eda.transport;

/**
 * What the engine has to know of a broker in order to send to it. It never changes, and is known without a connection.
 *
 * @param maxBodySize the most bytes that a message's body may have
 * @param keepsOrderInBatch whether a message that fails is never overtaken by a later one of its key in the same batch.
 *     If not, the engine puts only one message of each key into a batch.
 */
public record Capabilities(long maxBodySize, boolean keepsOrderInBatch) {}
