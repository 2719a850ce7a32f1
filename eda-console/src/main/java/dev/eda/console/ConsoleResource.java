package dev.eda.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.actuator.endpoint.EdaResource;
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
    static final String D3 = "META-INF/resources/webjars/d3/*/dist/d3.min.js";

    /** The console's first request, whose answer also carries any CSRF token. */
    static final String SESSION = "session";

    private final List<Map<String, String>> pages;
    private final Map<String, Resource> files = new HashMap<>();

    ConsoleResource(List<ConsolePage> added) {
        List<ConsolePage> all = Stream.concat(
                        Stream.of("Overview", "Flow", "Dead letters", "Waiting", "Events", "Catalog", "Webhooks")
                                .map(ConsoleResource::builtIn),
                        added.stream())
                .toList();
        all.forEach(page -> Assert.state(
                files.put("page-" + page.id() + ".js", page.script()) == null,
                () -> "Two console pages have the id " + page.id()));
        pages = all.stream()
                .map(page -> Map.of("id", page.id(), "title", page.title()))
                .toList();
        Stream.of("console.css", "app.js", "api.js", "ui.js", "jobs.js", "chart.js", "event.js")
                .forEach(name -> files.put(name, own(name)));
        files.put("d3.js", d3());
    }

    private static ConsolePage builtIn(String title) {
        String id = title.toLowerCase(Locale.ROOT).replace(' ', '-');
        return new ConsolePage(id, title, own("page-" + id + ".js"));
    }

    private static Resource own(String name) {
        return new ClassPathResource(name, ConsoleResource.class);
    }

    /** Of whichever version the application has. */
    private static Resource d3() {
        try {
            return new PathMatchingResourcePatternResolver(ConsoleResource.class.getClassLoader())
                    .getResources("classpath*:" + D3)[0];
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
