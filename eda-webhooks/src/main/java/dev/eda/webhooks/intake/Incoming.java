package dev.eda.webhooks.intake;

import org.springframework.core.io.InputStreamSource;
import org.springframework.http.HttpHeaders;

/**
 * A request whose body hasn't been read yet.
 *
 * @param url as it arrived, with its query
 */
public record Incoming(String method, String url, HttpHeaders headers, InputStreamSource body) {}
