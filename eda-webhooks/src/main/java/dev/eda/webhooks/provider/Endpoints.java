package dev.eda.webhooks.provider;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.aot.hint.annotation.Reflective;

/** The configured providers, and the paths at which they are. */
public final class Endpoints {

    private final String prefix;
    private final Map<String, Endpoint> byId = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The path is within the application, and has no slash at either end. */
    public Endpoints(String path, List<Endpoint> endpoints) {
        this.prefix = "/" + path + "/";
        endpoints.forEach(endpoint -> byId.put(endpoint.id(), endpoint));
    }

    /** Letter case doesn't matter, since an id from an environment variable has lost it. */
    public Optional<Endpoint> named(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** The endpoint at exactly this path, still percent-encoded. No other spelling gets past the application's security. */
    public Optional<Endpoint> at(String path) {
        return path.startsWith(prefix)
                ? named(path.substring(
                        prefix.length(),
                        path.endsWith("/") && path.length() > prefix.length() ? path.length() - 1 : path.length()))
                : Optional.empty();
    }

    /** For the controllers' mappings. */
    @Reflective
    public String pattern() {
        return prefix + "{provider}";
    }

    public Collection<Endpoint> all() {
        return byId.values();
    }
}
