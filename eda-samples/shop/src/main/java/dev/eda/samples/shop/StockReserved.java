package dev.eda.samples.shop;

import dev.eda.EdaEvent;
import dev.eda.EventKey;

@EdaEvent(type = "stock.reserved", destination = "orders")
record StockReserved(@EventKey long orderId) {}
