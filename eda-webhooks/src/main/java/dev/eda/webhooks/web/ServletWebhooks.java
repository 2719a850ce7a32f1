package dev.eda.webhooks.web;

import dev.eda.webhooks.intake.Incoming;
import dev.eda.webhooks.intake.Intake;
import dev.eda.webhooks.intake.Refusal;
import dev.eda.webhooks.intake.Reply;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/** Between the Servlet API and the {@link Intake}. */
@Controller
public final class ServletWebhooks implements Filter, ServletRequestListener, Ordered {

    private final Endpoints endpoints;
    private final Intake intake;
    private final String servletPath;

    /** The servlet path is the {@code DispatcherServlet}'s, without a slash at its end. */
    public ServletWebhooks(Endpoints endpoints, Intake intake, String servletPath) {
        this.endpoints = endpoints;
        this.intake = intake;
        this.servletPath = servletPath;
    }

    /** Spring Security's filter has -100. */
    @Override
    public int getOrder() {
        return -101;
    }

    /**
     * Runs before any filter. Once the stream has been asked for, the container no longer consumes a form's body when
     * somebody reads a parameter, so the bytes that were signed are still there.
     */
    @Override
    public void requestInitialized(ServletRequestEvent event) {
        if (event.getServletRequest() instanceof HttpServletRequest request
                && endpointOf(request).isPresent()) {
            try {
                request.getInputStream();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Optional<Endpoint> signing = request instanceof HttpServletRequest http
                ? endpointOf(http).filter(endpoint -> endpoint.trust() != null)
                : Optional.empty();
        if (signing.isEmpty()) {
            chain.doFilter(request, response);
            return;
        }
        ServerHttpObservationFilter.findObservationContext((HttpServletRequest) request)
                .ifPresent(observed -> observed.setPathPattern(endpoints.pattern()));
        answer(signing.get().id(), (HttpServletRequest) request, (HttpServletResponse) response);
    }

    /** The filter calls this for a provider that signs. Requests for any other arrive through the application's security. */
    @PostMapping("#{@edaWebhookEndpoints.pattern()}")
    void answer(@PathVariable("provider") String provider, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Reply reply = endpoints
                .named(provider)
                .map(endpoint -> intake.receive(endpoint, incoming(request)))
                .orElseGet(() -> Reply.noSuchProvider(provider));
        response.setStatus(reply.status());
        reply.headers().forEach(response::setHeader);
        response.setContentLength(reply.body().length);
        response.getOutputStream().write(reply.body());
    }

    private Optional<Endpoint> endpointOf(HttpServletRequest request) {
        String base = request.getContextPath() + servletPath;
        String uri = request.getRequestURI();
        return uri.startsWith(base) ? endpoints.at(uri.substring(base.length())) : Optional.empty();
    }

    private static Incoming incoming(HttpServletRequest request) {
        HttpHeaders headers = new HttpHeaders();
        request.getHeaderNames()
                .asIterator()
                .forEachRemaining(name -> headers.put(name, Collections.list(request.getHeaders(name))));
        String query = request.getQueryString();
        return new Incoming(
                request.getMethod(),
                request.getRequestURL() + (query == null ? "" : "?" + query),
                headers,
                () -> body(request));
    }

    private static InputStream body(HttpServletRequest request) throws IOException {
        if (WebUtils.getNativeRequest(request, MultipartRequest.class) != null) {
            throw new Refusal(
                    Refusal.Code.PAYLOAD_INVALID, "A provider without a signature can't send multipart bodies.");
        }
        return request.getInputStream();
    }
}
