package dev.eda.samples.snippets.parcels;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "parcel.packed", destination = "parcels")
record ParcelPacked(@EventKey String parcelId) {}
