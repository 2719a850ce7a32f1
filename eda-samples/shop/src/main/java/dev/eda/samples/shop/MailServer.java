package dev.eda.samples.shop;

import java.io.IOException;
import java.net.UnknownHostException;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Stands in for a mail server. It logs what it would send, fails now and then, and can be switched off. */
@Component
class MailServer {

    private static final Logger log = LoggerFactory.getLogger(MailServer.class);

    private final double failureRate;
    private volatile boolean up = true;

    MailServer(@Value("${shop.mail.failure-rate}") double failureRate) {
        this.failureRate = failureRate;
    }

    void send(String to, String subject) throws IOException {
        if (!up || ThreadLocalRandom.current().nextDouble() < failureRate) {
            throw new IOException("The mail server doesn't answer");
        }
        if (to.endsWith(".invalid")) {
            throw new UnknownHostException("No mail server takes mail for " + to);
        }
        log.info("Mail to {}: {}", to, subject);
    }

    void setUp(boolean up) {
        this.up = up;
    }
}
