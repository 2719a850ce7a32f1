package dev.eda.benchmarks.inprocess;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The payloads. Each has an id, which its listener reads, and one of 1,000 keys. */
public final class Events {

    static final int KEYS = 1000;

    /** With the id and the key, 200 bytes as JSON. */
    private static final String NOTE = "n".repeat(150);

    /** What a line takes as JSON, and roughly what the rest of a basket does. */
    private static final int LINE_BYTES = 50;

    @EdaEvent(type = "order.placed")
    public record Order(long id, @EventKey String customer, String note) {}

    @EdaEvent(type = "basket.saved")
    public record Basket(long id, @EventKey String customer, List<Line> lines) {}

    public record Line(String product, int quantity, long cents) {}

    @EdaEvent(type = "basket.edited")
    public static final class MutableBasket {

        public long id;

        @EventKey
        public String customer = "";

        public List<MutableLine> lines = new ArrayList<>();
    }

    public static final class MutableLine {

        public String product = "";
        public int quantity;
        public long cents;
    }

    private Events() {}

    static Order order(int id) {
        return new Order(id, customer(id), NOTE);
    }

    static Map<String, Object> map(int id) {
        return Map.of("id", (long) id, "customer", customer(id), "note", NOTE);
    }

    static Basket basket(int id, int bytes) {
        return new Basket(id, customer(id), List.copyOf(lines(bytes)));
    }

    static MutableBasket mutableBasket(int id, int bytes) {
        MutableBasket basket = new MutableBasket();
        basket.id = id;
        basket.customer = customer(id);
        for (Line line : lines(bytes)) {
            MutableLine copy = new MutableLine();
            copy.product = line.product();
            copy.quantity = line.quantity();
            copy.cents = line.cents();
            basket.lines.add(copy);
        }
        return basket;
    }

    private static List<Line> lines(int bytes) {
        return IntStream.range(1, bytes / LINE_BYTES)
                .mapToObj(index -> new Line("sku-" + (100_000 + index), 1 + index % 9, 1000L + index))
                .toList();
    }

    private static String customer(int id) {
        return "customer-" + id % KEYS;
    }
}
