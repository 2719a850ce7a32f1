package dev.eda.webhooks.web;

import dev.eda.webhooks.intake.Incoming;
import dev.eda.webhooks.intake.Intake;
import dev.eda.webhooks.intake.Refusal;
import dev.eda.webhooks.intake.Reply;
import dev.eda.webhooks.intake.Uploads;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Endpoints;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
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
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/** Between the Servlet API and the {@link Intake}. */
@Controller
public final class ServletWebhooks extends OncePerRequestFilter implements ServletRequestListener, Ordered {

    private static final String OWN_STREAM = ServletWebhooks.class.getName() + ".stream";
    private static final String INCOMING = ServletWebhooks.class.getName() + ".incoming";

    private final Endpoints endpoints;
    private final Uploads uploads;
    private final Intake intake;
    private final String servletPath;

    /** The servlet path is the {@code DispatcherServlet}'s, without a slash at its end. */
    public ServletWebhooks(Endpoints endpoints, Uploads uploads, Intake intake, String servletPath) {
        this.endpoints = endpoints;
        this.uploads = uploads;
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
                request.setAttribute(OWN_STREAM, request.getInputStream());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** A request whose body had to be waited for comes through the filters a second time. */
    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Optional<Endpoint> signing = endpointOf(request).filter(endpoint -> endpoint.trust() != null);
        if (signing.isEmpty()) {
            chain.doFilter(request, response);
            return;
        }
        ServerHttpObservationFilter.findObservationContext(request)
                .ifPresent(observed -> observed.setPathPattern(endpoints.pattern()));
        answer(signing.get().id(), request, response);
    }

    /** The filter calls this for a provider that signs. Requests for any other arrive through the application's security. */
    @PostMapping("#{@edaWebhookEndpoints.pattern()}")
    void answer(@PathVariable("provider") String provider, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Endpoint endpoint = endpoints.named(provider).orElse(null);
        if (endpoint == null) {
            write(intake.noSuchProvider(provider), response);
            return;
        }
        if (request.getAttribute(INCOMING) instanceof Incoming arrived) {
            write(intake.receive(endpoint, arrived), response);
            return;
        }
        Incoming incoming = incoming(endpoint, request);
        if (incoming.body().hasEnded() || !shouldReadAsync(endpoint, request)) {
            incoming.body().readFrom(() -> body(request));
            write(intake.receive(endpoint, incoming), response);
        } else {
            request.setAttribute(INCOMING, incoming);
            AsyncBodyReader.start(
                    request,
                    incoming.body(),
                    () -> response.setStatus(intake.receive(endpoint, incoming).status()));
        }
    }

    /**
     * A body that is already there is quicker to read at once. A stream that a filter has replaced, or a test has
     * mocked, may never call its listener. A request without a signature depends on the application's filters, most of
     * which skip a second dispatch: it would lose its authentication and its tenant.
     */
    private static boolean shouldReadAsync(Endpoint endpoint, HttpServletRequest request) throws IOException {
        if (endpoint.trust() == null || !request.isAsyncSupported() || isMultipart(request)) {
            return false;
        }
        InputStream stream = request.getInputStream();
        long length = request.getContentLengthLong();
        return stream.equals(request.getAttribute(OWN_STREAM)) && (length < 0 || stream.available() < length);
    }

    private static boolean isMultipart(HttpServletRequest request) {
        return WebUtils.getNativeRequest(request, MultipartRequest.class) != null;
    }

    private static void write(Reply reply, HttpServletResponse response) throws IOException {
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

    private Incoming incoming(Endpoint endpoint, HttpServletRequest request) {
        HttpHeaders headers = new HttpHeaders();
        request.getHeaderNames()
                .asIterator()
                .forEachRemaining(name -> headers.put(name, Collections.list(request.getHeaders(name))));
        String query = request.getQueryString();
        return new Incoming(
                request.getMethod(),
                request.getRequestURL() + (query == null ? "" : "?" + query),
                headers,
                uploads.begin(endpoint, headers));
    }

    private static InputStream body(HttpServletRequest request) throws IOException {
        if (isMultipart(request)) {
            throw new Refusal(
                    Refusal.Code.PAYLOAD_INVALID, "A provider without a signature can't send multipart bodies.");
        }
        return request.getInputStream();
    }
}
