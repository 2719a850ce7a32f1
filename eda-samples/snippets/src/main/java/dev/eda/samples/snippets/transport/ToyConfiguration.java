package dev.eda.samples.snippets.transport;

import dev.eda.transport.Transport;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
public class ToyConfiguration {
    /** Like a server, it outlives an application's restart. */
    private static final ToyBroker BROKER = new ToyBroker();

    @Bean
    Transport.Factory toyTransport() {
        return new Transport.Factory("toy", false, (context, topics) -> new ToyTransport(BROKER, context));
    }
}
