package dev.eda.console;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.filter.OncePerRequestFilter;

/** Adds the console's headers. It comes after Spring Security's filters. */
final class ServletConsoleFilter extends OncePerRequestFilter {

    private final ConsoleHeaders console;

    ServletConsoleFilter(ConsoleHeaders console) {
        this.console = console;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        String rest = console.below(request.getRequestURI());
        if ("/".equals(rest)) {
            // The page finds its files by relative paths.
            response.setStatus(HttpServletResponse.SC_FOUND);
            response.setHeader("Location", "../" + ConsoleResource.NAME);
            return;
        }
        if (rest != null) {
            ConsoleHeaders.ALL.forEach(response::setHeader);
        }
        if (("/" + ConsoleResource.SESSION).equals(rest)
                && ConsoleHeaders.SECURITY
                && request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token) {
            response.setHeader(ConsoleHeaders.CSRF_HEADER, token.getHeaderName());
            response.setHeader(ConsoleHeaders.CSRF_TOKEN, token.getToken());
        }
        chain.doFilter(request, response);
    }
}
