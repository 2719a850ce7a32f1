package dev.eda.samples.formats;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.samples.formats.avro.ParcelShipped;
import dev.eda.samples.formats.protobuf.ParcelScanned;
import java.math.BigDecimal;
import java.time.Instant;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Shipping {

    private final EventPublisher events;

    Shipping(EventPublisher events) {
        this.events = events;
    }

    @Transactional
    public void ship(String parcelId, BigDecimal postage, Instant at) {
        events.publish(new ParcelShipped(parcelId, postage, at, null));
    }

    @Transactional
    public void scan(ParcelScanned scan) {
        events.publish(EventEnvelope.builder("scans", "parcel.scanned")
                .key(scan.getParcelId())
                .payload(scan)
                .build());
    }
}
