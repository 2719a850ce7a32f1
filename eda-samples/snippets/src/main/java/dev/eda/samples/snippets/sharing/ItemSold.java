package dev.eda.samples.snippets.sharing;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "item.sold")
record ItemSold(@EventKey String sku, long cents) {}
