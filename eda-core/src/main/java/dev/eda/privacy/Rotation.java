package dev.eda.privacy;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.workers.Loop;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Wraps with the present master key what former ones have wrapped. Any number of instances may do so at once. */
final class Rotation implements Loop.Job {

    private static final Log log = LogFactory.getLog(Rotation.class);
    private static final int PAGE = 100;

    /** Instances that are yet to be replaced go on making keys under the former master key. */
    private static final Duration LOOK_AGAIN = Duration.ofMinutes(5);

    private final SubjectKeyStore store;
    private final Secrets secrets;
    private String after = "";
    private boolean reported;

    Rotation(SubjectKeyStore store, Secrets secrets) {
        this.store = store;
        this.secrets = secrets;
    }

    /** A master key that was dropped too early, or is another application's, is better found now than by a listener. */
    void refuseUnknownMasterKeys() {
        if (!store.wrappedOtherwise(secrets.knownPrefixes(), "", 1).isEmpty()) {
            throw new EdaConfigurationException(
                    "Some keys for personal data are wrapped by a master key or a KeyWrapper bean that this application doesn't have.",
                    "Add that master key to eda.former-master-keys, or declare the bean again. Applications that share a database and a namespace need the same master key.");
        }
    }

    @Override
    public Duration round() {
        List<SubjectKeyStore.Row> page = store.wrappedOtherwise(Set.of(secrets.currentPrefix()), after, PAGE);
        for (SubjectKeyStore.Row row : page) {
            store.rewrap(row.id(), secrets.encrypt(secrets.decrypt(requireNonNull(row.wrapped()))));
            after = row.id();
            reported = false;
        }
        if (page.size() == PAGE) {
            return Duration.ZERO;
        }
        if (!reported) {
            log.info("No key for personal data is wrapped by a former master key any more");
        }
        reported = true;
        after = "";
        return LOOK_AGAIN;
    }
}
