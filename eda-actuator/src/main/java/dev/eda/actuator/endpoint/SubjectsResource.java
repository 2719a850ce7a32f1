package dev.eda.actuator.endpoint;

import dev.eda.EdaOperations;
import dev.eda.privacy.Encryption;
import dev.eda.spi.Tenants;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Forgets a data subject. The tenant is the one that is named, or else the request's. */
record SubjectsResource(EdaOperations operations, Encryption encryption, Tenants tenants) implements EdaResource {

    @Override
    public String name() {
        return "subjects";
    }

    @Override
    public @Nullable Object write(EdaRequest request) {
        if (!request.is("forget")) {
            return null;
        }
        String subject = request.allow("subject", "tenant").required("subject");
        return Map.of(
                "hadKey",
                encryption.forTenant(
                        Views.tenantOf(request, tenants),
                        () -> operations.by(request.who()).forget(subject)));
    }
}
