package dev.eda.test.conformance;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

/** The suite's event: the n-th of its key. */
@EdaEvent(type = "step", destination = "steps")
public record Step(@EventKey String key, int n) {}
