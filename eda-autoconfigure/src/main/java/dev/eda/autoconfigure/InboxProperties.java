package dev.eda.autoconfigure;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code eda.inbox.*} properties.
 *
 * @param retention How long the inbox recognises an id that it has accepted, with its unit.
 */
@ConfigurationProperties("eda.inbox")
public record InboxProperties(@DefaultValue("14d") String retention) {}
