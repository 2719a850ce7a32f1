package dev.eda.samples.shop;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "order.shipped", destination = "orders")
record OrderShipped(@EventKey long orderId) {}
