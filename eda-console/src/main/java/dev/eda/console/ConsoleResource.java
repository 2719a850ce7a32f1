package dev.eda.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.actuator.endpoint.Flow;
import dev.eda.actuator.observe.Sampler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.Assert;
import org.springframework.util.MimeType;

/** Serves the page and its files, and says which pages there are. Only the files listed here can be asked for. */
final class ConsoleResource implements EdaResource {

    static final String NAME = "console";
    /** The libraries, of whichever version the application has. */
    static final Map<String, String> WEBJARS = Map.of(
            "d3.js",
            "META-INF/resources/webjars/d3/*/dist/d3.min.js",
            "preact.js",
            "META-INF/resources/webjars/preact/*/dist/preact.umd.js",
            "hooks.js",
            "META-INF/resources/webjars/preact/*/hooks/dist/hooks.umd.js");

    /** The console's first request, whose answer also carries any CSRF token. */
    static final String SESSION = "session";

    private final List<Map<String, String>> pages;
    private final Map<String, Resource> files = new HashMap<>();

    private final Sampler sampler;

    ConsoleResource(List<ConsolePage> added, Sampler sampler) {
        this.sampler = sampler;
        List<ConsolePage> all = Stream.concat(
                        Stream.of(
                                        "Overview",
                                        "Flow",
                                        "Dead letters",
                                        "Waiting",
                                        "Timers",
                                        "Events",
                                        "Catalog",
                                        "Webhooks")
                                .map(ConsoleResource::builtIn),
                        added.stream())
                .toList();
        all.forEach(page -> Assert.state(
                files.put("page-" + page.id() + ".js", page.script()) == null,
                () -> "Two console pages have the id " + page.id()));
        pages = all.stream()
                .map(page -> Map.of("id", page.id(), "title", page.title()))
                .toList();
        Stream.of(
                        "api", "app", "chart", "data", "dialogs", "event", "format", "jobs", "pointer", "status", "ui",
                        "view")
                .forEach(name -> files.put(name + ".js", own(name + ".js")));
        files.put("console.css", own("console.css"));
        WEBJARS.forEach((name, pattern) -> files.put(name, find(pattern)));
    }

    private static ConsolePage builtIn(String title) {
        String id = title.toLowerCase(Locale.ROOT).replace(' ', '-');
        return new ConsolePage(id, title, own("page-" + id + ".js"));
    }

    private static Resource own(String name) {
        return new ClassPathResource(name, ConsoleResource.class);
    }

    private static Resource find(String pattern) {
        try {
            return new PathMatchingResourcePatternResolver(ConsoleResource.class.getClassLoader())
                    .getResources("classpath*:" + pattern)[0];
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        if (request.is()) {
            return content("html", own("console.html"));
        }
        if (request.is(SESSION)) {
            return Map.of("pages", pages);
        }
        if (request.is("flow")) {
            // An aggregate's commands stand for it in the picture.
            Flow.Graph graph = Flow.of(sampler.latest())
                    .only(node -> node.kind() != Flow.Kind.AGGREGATE
                            && (!node.internal() || node.bottleneck() || request.text("internal") != null));
            return Map.of("graph", graph, "layout", FlowLayout.of(graph, request.text("down") != null));
        }
        String name = String.join("/", request.path());
        Resource file = files.get(name);
        return file == null ? null : content(name.endsWith(".css") ? "css" : "javascript", file);
    }

    private static Content content(String subtype, Resource file) {
        try {
            return new Content(new MimeType("text", subtype, UTF_8), file.getContentAsByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
