package dev.eda.samples.formats;

import dev.eda.EdaListener;
import dev.eda.samples.formats.avro.ParcelShipped;
import dev.eda.samples.formats.protobuf.ParcelScanned;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.stereotype.Component;

@Component
class Tracking {

    final Queue<ParcelShipped> shipped = new ConcurrentLinkedQueue<>();
    final Queue<Charge> insured = new ConcurrentLinkedQueue<>();
    final Queue<ParcelScanned> scans = new ConcurrentLinkedQueue<>();

    @EdaListener
    void track(ParcelShipped parcel) {
        shipped.add(parcel);
    }

    record Charge(String parcelId, BigDecimal postage, Instant shippedAt) {}

    @EdaListener(value = "parcel.shipped", destinations = "parcels", condition = "payload.postage > 100")
    void insure(Charge charge) {
        insured.add(charge);
    }

    @EdaListener(value = "parcel.scanned", destinations = "scans")
    void locate(ParcelScanned scan) {
        scans.add(scan);
    }
}
