package dev.eda.consume;

import dev.eda.deliver.Arrival;
import dev.eda.listener.Recipient;
import java.util.List;

/** An event, and the listeners that it is for. */
public record Routed(Arrival event, List<Recipient> recipients) {}
