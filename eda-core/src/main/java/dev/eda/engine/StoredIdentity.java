package dev.eda.engine;

import dev.eda.store.Deployments;
import dev.eda.store.Deployments.Identity;
import dev.eda.store.Storage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the names under which an application's progress is stored. A renamed application goes on under its former ones,
 * so that nothing has to be moved: not its place on a broker, and not its sagas, projectors or stores. Instances with
 * the old and the new name can then also run side by side.
 */
final class StoredIdentity {

    private final Identity given;
    private final List<String> formerGroups;
    private final Storage storage;
    private final Deployments deployments;
    private final Map<Identity, Identity> recorded;

    private StoredIdentity(Identity given, List<String> formerGroups, Storage storage) {
        this.given = given;
        this.formerGroups = formerGroups;
        this.storage = storage;
        this.deployments = storage.deployments();
        this.recorded = deployments.identities();
    }

    /** Without a database nothing is recorded, and the first former group is taken at its word. */
    static Identity of(Identity given, List<String> formerGroups, @Nullable Storage storage) {
        if (storage != null) {
            return new StoredIdentity(given, formerGroups, storage).find();
        }
        return formerGroups.isEmpty() ? given : renamed(given, formerGroups.get(0));
    }

    /** The name under which a group is stored, if it is given by one that it has had since. */
    static String storedGroup(String name, Map<Identity, Identity> recorded) {
        return recorded.entrySet().stream()
                .filter(entry -> entry.getKey().group().equals(name))
                .map(entry -> entry.getValue().group())
                .findFirst()
                .orElse(name);
    }

    private Identity find() {
        Identity own = recorded.getOrDefault(given, inGroup(given.group(), given));
        if (formerGroups.isEmpty() || hasRead(own.group())) {
            return own;
        }
        return formerGroups.stream()
                .map(former -> inGroup(former, renamed(given, former)))
                .filter(former -> hasRead(former.group())
                        || (!former.application().equals(given.application())
                                && deployments.hasStarted(former.application())))
                .findFirst()
                .orElse(own);
    }

    /** A name that is new in a group stands for the group's application, if it has only one. */
    private Identity inGroup(String group, Identity otherwise) {
        String storedGroup = storedGroup(group, recorded);
        List<String> applications = recorded.values().stream()
                .filter(stored -> stored.group().equals(storedGroup))
                .map(Identity::application)
                .distinct()
                .toList();
        boolean isNew = !deployments.hasStarted(otherwise.application());
        return new Identity(
                storedGroup, isNew && applications.size() == 1 ? applications.get(0) : otherwise.application());
    }

    /** A group that is named after its application was so before the rename too. */
    private static Identity renamed(Identity given, String formerGroup) {
        return new Identity(formerGroup, given.group().equals(given.application()) ? formerGroup : given.application());
    }

    private boolean hasRead(String group) {
        return storage.maintenance().knows(group)
                || deployments.placements().stream()
                        .anyMatch(placement -> placement.owner().equals(group));
    }
}
