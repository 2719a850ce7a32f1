package dev.eda.transport;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A message that the broker hasn't confirmed. It may have arrived all the same.
 *
 * @param index its place in the batch
 * @param refused whether the broker objects to this very message, and will do so again
 */
public record SendFailure(int index, Throwable cause, boolean refused) {

    /** The same failure for every message from one index up to another. */
    public static List<SendFailure> range(int from, int until, Throwable cause) {
        return IntStream.range(from, until)
                .mapToObj(index -> new SendFailure(index, cause, false))
                .toList();
    }
}
