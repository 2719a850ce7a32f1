package dev.eda.samples.snippets.parcels;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.RetryAfterException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

@Component
class Carrier {

    private final HttpClient http = HttpClient.newHttpClient();
    private final URI pickups;

    Carrier(@Value("${carrier.pickups}") URI pickups) {
        this.pickups = pickups;
    }

    @EdaListener(id = "carrier", timeout = "10s", rate = "5/s", retries = 8, retryDelay = "30s")
    void bookPickup(ParcelPacked parcel, EventEnvelope event) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(pickups)
                .header("Idempotency-Key", event.eventId())
                .POST(HttpRequest.BodyPublishers.ofString(parcel.parcelId()))
                .build();
        HttpResponse<Void> response = http.send(request, HttpResponse.BodyHandlers.discarding());

        int status = response.statusCode();
        if (status == 429) {
            throw new RetryAfterException(retryAfter(response));
        } else if (status == 400 || status == 422) {
            throw new PickupRefusedException(status);
        } else if (status >= 300) {
            throw new IOException("The carrier has answered " + status);
        }
    }

    private static Duration retryAfter(HttpResponse<?> response) {
        String value = response.headers().firstValue("Retry-After").orElse("60");
        return value.matches("\\d+")
                ? Duration.ofSeconds(Long.parseLong(value))
                : Duration.between(Instant.now(), ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME));
    }
}
