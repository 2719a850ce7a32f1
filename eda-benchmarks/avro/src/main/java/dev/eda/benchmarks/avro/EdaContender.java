package dev.eda.benchmarks.avro;

import com.sun.net.httpserver.HttpServer;
import dev.eda.EdaListener;
import dev.eda.benchmarks.avro.generated.Order;
import dev.eda.benchmarks.brokers.Site;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/** EDA at its defaults, with a listener that takes the generated class, or with {@code -Dbenchmark.record=true} a record. */
public record EdaContender(Site site) implements Contender {

    private static final int REGISTRY_PORT = startRegistry();

    record OfClass(Tally tally) {
        @EdaListener(value = "*", destinations = "orders")
        void on(Order order) {
            tally.handled(0, order.getId());
        }
    }

    record OfRecord(Tally tally) {
        @EdaListener(value = "*", destinations = "orders")
        void on(OrderPlaced order) {
            tally.handled(0, order.id());
        }
    }

    /** It answers every request with the one schema, and ends with the JVM. */
    private static int startRegistry() {
        byte[] answer = JsonMapper.shared()
                .writeValueAsBytes(Map.of("schema", Order.getClassSchema().toString()));
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/", exchange -> {
                exchange.sendResponseHeaders(200, answer.length);
                exchange.getResponseBody().write(answer);
                exchange.close();
            });
            server.start();
            return server.getAddress().getPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return setup.role() == Setup.Role.STORE
                ? Map.of("eda.provider", "memory")
                : Map.of(
                        "eda.provider",
                        "kafka",
                        "eda.namespace",
                        site.name(),
                        "eda.schema-registry.url",
                        "http://127.0.0.1:" + REGISTRY_PORT,
                        "eda.destinations.orders.address",
                        site.name(),
                        "eda.destinations.orders.format",
                        "avro");
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        if (setup.role() == Setup.Role.STORE) {
            context.registerBean(AvroBus.class, () -> new AvroBus(site));
        } else if (Boolean.getBoolean("benchmark.record")) {
            context.registerBean("counting", OfRecord.class, () -> new OfRecord(tally));
        } else {
            context.registerBean("counting", OfClass.class, () -> new OfClass(tally));
        }
    }
}
