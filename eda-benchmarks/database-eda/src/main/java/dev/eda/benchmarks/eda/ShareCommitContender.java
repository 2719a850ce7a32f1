package dev.eda.benchmarks.eda;

import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.HashMap;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;

/** EDA with a transactional listener that handles several events in one transaction. */
public final class ShareCommitContender implements Contender {

    private final Contender defaults = new EdaContender();

    @Override
    public Map<String, Object> properties(Setup setup) {
        Map<String, Object> properties = new HashMap<>(defaults.properties(setup));
        properties.put("eda.listeners." + EdaContender.Shipping.ID + ".share-commit", true);
        return properties;
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        defaults.register(context, setup, tally);
    }
}
