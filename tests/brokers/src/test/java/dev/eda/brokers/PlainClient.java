package dev.eda.brokers;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A broker's own client, used as a team without EDA would use it after reading docs/wire-contract.md. */
interface PlainClient extends AutoCloseable {

    /** A null body is a tombstone. */
    record Plain(String key, Map<String, String> headers, String body) {}

    /** Creates a topic, queue or stream of that team's own. */
    void createForeign(String address);

    void deleteForeign(String address);

    boolean foreignExists(String address);

    void writeForeign(String address, Plain message);

    /** Writes a body that is gzip, and declares that as the broker's clients do. */
    void writeForeignGzip(String address, byte[] body);

    List<Plain> readForeign(String address);

    /** Writes to a destination that has one partition. */
    void write(String namespace, String destination, Plain message);

    /** Starts to read such a destination, and returns what gives all its messages so far. */
    Supplier<List<Plain>> subscribe(String namespace, String destination);

    @Override
    void close();
}
