package dev.eda.broker;

import dev.eda.EdaConfigurationException;
import java.util.regex.Pattern;

/**
 * The one rule for names on every broker, so that an application can move between them. The lengths add up to less
 * than Kafka's 249 characters for a topic and RabbitMQ's 255 for a queue.
 */
final class BrokerNames {

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]*");
    private static final String RULE = " letters, digits, dots, dashes and underscores, and a letter or digit first.";
    private static final int MAX_DESTINATION = 100;
    private static final int MAX_GROUP = 80;

    private BrokerNames() {}

    /** The names of EDA's internal topics start with an underscore, so they don't count as destinations. */
    static boolean isDestination(String name) {
        return name.length() <= MAX_DESTINATION && NAME.matcher(name).matches();
    }

    static EdaConfigurationException badDestination(String provider, String name) {
        return new EdaConfigurationException(
                "The destination '" + name + "' can't be named on " + provider + ".",
                "Use up to " + MAX_DESTINATION + RULE);
    }

    static void checkGroup(String provider, String group) {
        if (group.length() > MAX_GROUP || !NAME.matcher(group).matches()) {
            throw new EdaConfigurationException(
                    "The group '" + group + "' can't be named on " + provider + ".",
                    "Give eda.group, or the listener's group, up to " + MAX_GROUP + RULE);
        }
    }

    /** A dot is refused because one namespace's prefix could then match the topics of another. */
    static void checkNamespace(String provider, String namespace) {
        if (namespace.length() > 60 || namespace.contains(".")) {
            throw new EdaConfigurationException(
                    "The property eda.namespace can't be '" + namespace + "' on " + provider + ".",
                    "Use up to 60 characters, and no dot.");
        }
    }
}
