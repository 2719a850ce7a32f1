package dev.eda.consume;

import dev.eda.deliver.DecodedEvent;
import dev.eda.listener.Recipient;
import java.util.List;

/** An event, and the listeners that it is for. */
public record Routed(DecodedEvent event, List<Recipient> recipients) {}
