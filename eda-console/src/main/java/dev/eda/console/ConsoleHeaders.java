package dev.eda.console;

import dev.eda.actuator.endpoint.EdaEndpoint;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** What an actuator endpoint can't say by itself, since it can set no headers. */
final class ConsoleHeaders {

    static final String CSRF_HEADER = "X-Eda-Csrf-Header";
    static final String CSRF_TOKEN = "X-Eda-Csrf-Token";
    static final boolean SECURITY = ClassUtils.isPresent(
            "org.springframework.security.web.csrf.CsrfToken", ConsoleHeaders.class.getClassLoader());

    /** Trusted types with no policy: the browser itself refuses to take any string for markup. */
    static final Map<String, String> ALL = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private final SingletonSupplier<String> console;

    ConsoleHeaders(Supplier<PathMappedEndpoints> endpoints) {
        console = SingletonSupplier.of(
                () -> endpoints.get().getPath(EndpointId.of(EdaEndpoint.ID)) + "/" + ConsoleResource.NAME);
    }

    /** What follows the console's own path, or null for any other request. A context path may come before it. */
    @Nullable
    String below(String path) {
        String own = console.obtain();
        int at = path.indexOf(own);
        String rest = at < 0 ? null : path.substring(at + own.length());
        return rest != null && (rest.isEmpty() || rest.startsWith("/")) ? rest : null;
    }
}
