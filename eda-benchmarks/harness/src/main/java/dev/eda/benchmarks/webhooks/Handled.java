package dev.eda.benchmarks.webhooks;

import java.util.BitSet;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The events that a server's listener has read, for the suite to ask about. */
@RestController
public final class Handled {

    /**
     * The answer.
     *
     * @param events the different ones, from the id that was asked for on
     * @param repeats how often any event came again
     * @param lastAt when the latest was handled, in milliseconds since 1970
     */
    record Count(long events, long repeats, long lastAt) {

        static Count parse(String text) {
            String[] fields = text.split(" ", -1);
            return new Count(Long.parseLong(fields[0]), Long.parseLong(fields[1]), Long.parseLong(fields[2]));
        }
    }

    private final BitSet ids = new BitSet();
    private long repeats;
    private long lastAt;

    public synchronized void add(Deliveries.StripeEvent event) {
        Assert.state(event.data().object().amount() == Deliveries.AMOUNT, "The payload has changed on its way");
        int id = Integer.parseInt(event.id().substring(Deliveries.ID_PREFIX.length()));
        repeats += ids.get(id) ? 1 : 0;
        ids.set(id);
        lastAt = System.currentTimeMillis();
    }

    @GetMapping("/handled")
    synchronized String count(@RequestParam int from) {
        return ids.get(from, Math.max(from, ids.length())).cardinality() + " " + repeats + " " + lastAt;
    }
}
