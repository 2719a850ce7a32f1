package dev.eda.samples.shop;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "order.rejected", destination = "orders")
record OrderRejected(@EventKey long orderId) {}
