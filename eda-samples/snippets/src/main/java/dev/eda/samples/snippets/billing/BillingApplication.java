package dev.eda.samples.snippets.billing;

import dev.eda.PublishInterceptor;
import dev.eda.Upcaster;
import java.util.Map;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
class BillingApplication {

    @Bean
    Upcaster invoiceIssuedToVersion2() {
        return Upcaster.of("invoice.issued", 1, payload -> {
            payload.put("currency", "EUR");
            return payload;
        });
    }

    @Bean
    PublishInterceptor region() {
        return envelope -> envelope.withHeaders(Map.of("region", "eu"));
    }
}
