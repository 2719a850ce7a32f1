package dev.eda.benchmarks.edahooks;

import dev.eda.benchmarks.webhooks.Handled;
import dev.eda.benchmarks.workload.Jvm;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** What Spring MVC can do at most: it neither reads the body nor sends one. */
@EnableAutoConfiguration
@Import(Handled.class)
@RestController
public final class EmptyReceiver {

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        SpringApplication.run(EmptyReceiver.class, arguments);
    }

    @PostMapping("/webhooks/stripe")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void receive() {}
}
