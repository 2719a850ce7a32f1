package dev.eda.redis;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code eda.redis.*} properties.
 *
 * @param acceptDataLoss Whether to use a Redis that has no append-only file, or that may evict keys.
 */
@ConfigurationProperties("eda.redis")
public record EdaRedisProperties(@DefaultValue("false") boolean acceptDataLoss) {}
