package dev.eda.deliver;

import dev.eda.Digest;
import dev.eda.EventEnvelope;
import dev.eda.TenantNames;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The ids under which an event's receipts are kept. They are part of the stored format.
 *
 * <p>A UUID names one event wherever it appears, and needs one receipt. Any other id, such as a row number, may name
 * another event on another destination, so it also gets a receipt for its destination. A third receipt says that the id
 * is kept by destination. Release 0.1.0 wrote only the plain one, which then has to count for every destination.
 */
record ReceiptIds(String plain, String ofDestination, String mark) {

    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    static ReceiptIds of(EventEnvelope event) {
        String plain = TenantNames.idOf(event);
        return needsOnlyOne(event.eventId())
                ? new ReceiptIds(plain, plain, plain)
                : new ReceiptIds(plain, Digest.of(event.destination(), plain), Digest.of("", plain));
    }

    static boolean needsOnlyOne(String eventId) {
        return UUID.matcher(eventId).matches();
    }

    List<String> all() {
        return List.of(plain, ofDestination, mark);
    }

    /** Whether the event is new, given the ids that had no receipt. A second copy of it then isn't. */
    boolean claimFrom(Set<String> unseen) {
        boolean handledByFirstRelease = !unseen.contains(plain) && unseen.contains(mark);
        return unseen.remove(ofDestination) && !handledByFirstRelease;
    }
}
