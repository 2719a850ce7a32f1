package dev.eda.samples.bridge;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import software.amazon.awssdk.services.sqs.SqsClient;

@SpringBootApplication
@EnableScheduling
public class BridgeApplication {

    public static void main(String[] args) {
        SpringApplication.run(BridgeApplication.class, args);
    }

    /** Set {@code warehouse.aws=true} to use the account of your environment. The tests have a client of their own. */
    @Bean
    @ConditionalOnBooleanProperty("warehouse.aws")
    SqsClient sqs() {
        return SqsClient.create();
    }
}
