package dev.eda.samples.shop;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class ShopController {

    record NewOrder(
            @Nullable String sku,
            @Nullable Integer quantity,
            @Nullable String email) {}

    record OrderView(long id, String sku, int quantity, PurchaseOrder.Status status, boolean paid) {
        static OrderView of(PurchaseOrder order) {
            return new OrderView(order.id(), order.sku(), order.quantity(), order.status(), order.paid());
        }
    }

    private static final Pattern EMAIL = Pattern.compile("[^@\\s\\p{Cntrl}]{1,64}@[\\w.-]{1,189}");

    private final Orders orders;
    private final OrderRepository placed;
    private final StockRepository items;

    ShopController(Orders orders, OrderRepository placed, StockRepository items) {
        this.orders = orders;
        this.placed = placed;
        this.items = items;
    }

    @PostMapping("/orders")
    ResponseEntity<OrderView> place(@RequestBody NewOrder request) {
        String sku = request.sku();
        Integer quantity = request.quantity();
        String email = request.email();
        if (sku == null || !items.existsById(sku)) {
            throw badRequest("sku must be one of those at /stock");
        }
        if (quantity == null || quantity < 1) {
            throw badRequest("quantity must be 1 or more");
        }
        if (email == null || !EMAIL.matcher(email).matches()) {
            throw badRequest("email must be a mail address");
        }
        PurchaseOrder order = orders.place(sku, quantity, email);
        return ResponseEntity.created(URI.create("/orders/" + order.id())).body(OrderView.of(order));
    }

    @GetMapping("/orders/{id}")
    ResponseEntity<OrderView> order(@PathVariable long id) {
        return ResponseEntity.of(placed.findById(id).map(OrderView::of));
    }

    @GetMapping("/orders")
    List<OrderView> oldestWith(@RequestParam(defaultValue = "PLACED") PurchaseOrder.Status status) {
        return placed.findTop100ByStatusOrderById(status).stream()
                .map(OrderView::of)
                .toList();
    }

    @GetMapping("/stock")
    Map<String, Integer> stock() {
        return new TreeMap<>(items.findAll().stream().collect(Collectors.toMap(StockItem::sku, StockItem::available)));
    }

    private static ResponseStatusException badRequest(String reason) {
        return new ResponseStatusException(HttpStatus.BAD_REQUEST, reason);
    }
}
