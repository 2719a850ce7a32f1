package dev.eda.actuator.endpoint;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/**
 * Hands the endpoint every field of a request, as one argument. Spring Boot would drop those that are misspelt or null,
 * and so widen the filter of a discard.
 */
final class AllFields implements OperationInvokerAdvisor {

    @Override
    public OperationInvoker apply(
            EndpointId id, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        if (!id.equals(EndpointId.of(EdaEndpoint.ID))
                || parameters.stream()
                        .noneMatch(parameter -> parameter.getName().equals("fields"))) {
            return invoker;
        }
        return context -> {
            Map<String, Object> fields = new HashMap<>(context.getArguments());
            Object path = requireNonNullElse(fields.remove("path"), new String[0]);
            return invoker.invoke(new InvocationContext(
                    requireNonNull(context.resolveArgument(SecurityContext.class)),
                    Map.of("path", path, "fields", fields)));
        };
    }
}
