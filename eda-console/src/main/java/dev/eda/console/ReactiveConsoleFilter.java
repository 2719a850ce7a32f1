package dev.eda.console;

import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** The same as {@link ServletConsoleFilter}, for WebFlux. */
record ReactiveConsoleFilter(ConsoleHeaders console) implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        String rest = console.below(exchange.getRequest().getPath().value());
        HttpHeaders headers = exchange.getResponse().getHeaders();
        if ("/".equals(rest)) {
            exchange.getResponse().setStatusCode(HttpStatus.FOUND);
            headers.set(HttpHeaders.LOCATION, "../" + ConsoleResource.NAME);
            return Mono.empty();
        }
        if (rest != null) {
            headers.setAll(ConsoleHeaders.ALL);
        }
        if (("/" + ConsoleResource.SESSION).equals(rest)
                && ConsoleHeaders.SECURITY
                && exchange.getAttributes().get(CsrfToken.class.getName()) instanceof Mono<?> token) {
            return token.cast(CsrfToken.class)
                    .doOnNext(csrf -> headers.setAll(Map.of(
                            ConsoleHeaders.CSRF_HEADER,
                            csrf.getHeaderName(),
                            ConsoleHeaders.CSRF_TOKEN,
                            csrf.getToken())))
                    .then(Mono.defer(() -> chain.filter(exchange)));
        }
        return chain.filter(exchange);
    }
}
