package dev.eda.broker;

import dev.eda.EdaConfigurationException;

/**
 * The one rule for names on every broker, so that an application can move between them. The lengths add up to less
 * than Kafka's 249 characters for a topic and RabbitMQ's 255 for a queue.
 */
final class BrokerNames {

    private static final String RULE = " letters, digits, dots, dashes and underscores, and a letter or digit first.";
    private static final int MAX_DESTINATION = 100;
    private static final int MAX_GROUP = 80;

    private BrokerNames() {}

    /** The names of EDA's internal topics start with an underscore, so they don't count as destinations. */
    static boolean isDestination(String name) {
        return name.length() <= MAX_DESTINATION && followsRule(name);
    }

    /** Every publish comes here, and a regular expression would be a fifteenth of its work. */
    private static boolean followsRule(String name) {
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (!(c < 128 && Character.isLetterOrDigit(c)) && !(i > 0 && (c == '.' || c == '_' || c == '-'))) {
                return false;
            }
        }
        return !name.isEmpty();
    }

    static EdaConfigurationException badDestination(String provider, String name) {
        return new EdaConfigurationException(
                "The destination '" + name + "' can't be named on " + provider + ".",
                "Use up to " + MAX_DESTINATION + RULE);
    }

    static void checkGroup(String provider, String group) {
        if (group.length() > MAX_GROUP || !followsRule(group)) {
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
