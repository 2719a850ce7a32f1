package dev.eda.webhooks.intake;

import org.springframework.http.HttpHeaders;

/**
 * A request whose upload has ended.
 *
 * @param url as it arrived, with its query
 */
public record Incoming(String method, String url, HttpHeaders headers, Upload body) {}
