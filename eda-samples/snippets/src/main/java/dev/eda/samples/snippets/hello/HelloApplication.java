package dev.eda.samples.snippets.hello;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class HelloApplication {

    @EdaEvent(type = "user.registered")
    record UserRegistered(@EventKey String userId) {}

    @EdaListener
    void welcome(UserRegistered event) {
        System.out.println("Welcome, " + event.userId());
    }

    @Bean
    ApplicationRunner register(EventPublisher events) {
        return args -> events.publish(new UserRegistered("user-1"));
    }

    public static void main(String[] args) {
        SpringApplication.run(HelloApplication.class, args);
    }
}
