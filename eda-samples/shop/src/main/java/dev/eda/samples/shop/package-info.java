/** A shop: an order reserves stock, reserved stock is shipped, and a shipment is announced by mail. */
@NullMarked
package dev.eda.samples.shop;

import org.jspecify.annotations.NullMarked;
