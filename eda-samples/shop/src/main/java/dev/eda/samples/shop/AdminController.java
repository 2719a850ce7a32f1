package dev.eda.samples.shop;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** What an operator needs: the dead letters, and a switch to cause some. */
@RestController
@RequestMapping("/admin")
class AdminController {

    record DeadLetterView(
            String id, String listener, String type, Map<String, Object> payload, int attempts, String error) {
        static DeadLetterView of(DeadLetterEntry entry) {
            EventEnvelope event = entry.envelope();
            return new DeadLetterView(
                    entry.id(),
                    entry.listenerId(),
                    event.eventType(),
                    event.payload(),
                    entry.attempts(),
                    entry.exceptionMessage());
        }
    }

    private final DeadLetters deadLetters;
    private final MailServer mailServer;

    AdminController(DeadLetters deadLetters, MailServer mailServer) {
        this.deadLetters = deadLetters;
        this.mailServer = mailServer;
    }

    @GetMapping("/dead-letters")
    List<DeadLetterView> oldest() {
        return deadLetters.find(DeadLetterFilter.all(), 100).stream()
                .map(DeadLetterView::of)
                .toList();
    }

    @PostMapping("/dead-letters/replay")
    Map<String, Long> replay() {
        return Map.of("replayed", deadLetters.replay(DeadLetterFilter.all()));
    }

    @PutMapping("/mail-server")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void switchMailServer(@RequestParam boolean up) {
        mailServer.setUp(up);
    }
}
