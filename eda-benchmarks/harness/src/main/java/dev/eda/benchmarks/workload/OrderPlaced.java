package dev.eda.benchmarks.workload;

/** The event. Ids count up from 0, and those of events that a listener must fail on are negative. */
public record OrderPlaced(long id, String customer, String note) {}
