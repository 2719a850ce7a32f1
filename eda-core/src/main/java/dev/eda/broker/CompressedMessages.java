package dev.eda.broker;

import dev.eda.EventSerializationException;
import dev.eda.codec.ContentEncodings;
import dev.eda.transport.InboundMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** Inflates the messages that declare gzip. */
final class CompressedMessages {

    /** A kilobyte of gzip can hold a megabyte, and the event must still fit into a dead letter, which has 8 MiB on Kafka. */
    static final int MAX_INFLATED_BYTES = 4 << 20;

    private CompressedMessages() {}

    /** The message as it would be had it been sent uncompressed. */
    static InboundMessage inflated(InboundMessage inbound) {
        byte[] body = inbound.body();
        if (body == null || !declaresGzip(inbound.headers())) {
            return inbound;
        }
        return new InboundMessage(
                inbound.topic(),
                inbound.partition(),
                inbound.position(),
                inbound.key(),
                withoutEncoding(inbound.headers()),
                inflate(body),
                inbound.arrivedAt(),
                inbound.place());
    }

    /** A copy of the headers for a body that isn't compressed. */
    static Map<String, String> withoutEncoding(Map<String, String> headers) {
        Map<String, String> copy = new LinkedHashMap<>(headers);
        copy.keySet().removeIf(ContentEncodings.HEADER::equalsIgnoreCase);
        return copy;
    }

    private static boolean declaresGzip(Map<String, String> headers) {
        for (Map.Entry<String, String> header : headers.entrySet()) {
            if (ContentEncodings.HEADER.equalsIgnoreCase(header.getKey())
                    && ContentEncodings.isGzip(header.getValue())) {
                return true;
            }
        }
        return false;
    }

    private static byte[] inflate(byte[] body) {
        try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(body))) {
            byte[] inflated = gzip.readNBytes(MAX_INFLATED_BYTES + 1);
            if (inflated.length > MAX_INFLATED_BYTES) {
                throw new EventSerializationException(
                        "The body is larger than " + MAX_INFLATED_BYTES + " bytes once it is inflated");
            }
            return inflated;
        } catch (IOException e) {
            throw new EventSerializationException("The content encoding is gzip, but the body isn't valid gzip");
        }
    }
}
