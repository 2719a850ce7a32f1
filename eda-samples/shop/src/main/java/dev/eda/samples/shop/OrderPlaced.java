package dev.eda.samples.shop;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "order.placed", destination = "orders")
record OrderPlaced(@EventKey long orderId, String sku, int quantity) {}
