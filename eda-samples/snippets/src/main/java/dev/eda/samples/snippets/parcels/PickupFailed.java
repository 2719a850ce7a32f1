package dev.eda.samples.snippets.parcels;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "pickup.failed", destination = "parcels")
record PickupFailed(@EventKey String parcelId) {}
