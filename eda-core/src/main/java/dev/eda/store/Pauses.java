package dev.eda.store;

import java.util.Map;
import java.util.Set;

/** What operators have told every instance to hold still. */
public interface Pauses {

    /** The listener id that stands for a whole group. Such a pause runs out by itself unless it is repeated. */
    String WHOLE_GROUP = "";

    void pause(String group, String listenerId);

    void resume(String group, String listenerId);

    /** The paused listeners of each of these groups that has any. */
    Map<String, Set<String>> of(Set<String> groups);
}
