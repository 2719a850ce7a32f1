package dev.eda.cqrs.autoconfigure;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code eda.cqrs.*} properties.
 *
 * @param timeout How long to wait for another application's answer to a command or a query.
 */
@ConfigurationProperties("eda.cqrs")
public record EdaCqrsProperties(@DefaultValue("30s") String timeout) {}
