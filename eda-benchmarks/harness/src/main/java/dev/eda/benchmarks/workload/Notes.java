package dev.eda.benchmarks.workload;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The text that fills an event to its size. It is sentences of random English words, with a random number or reference
 * for one word in five. Events that are stored together have different notes, so compression gains about as much as it
 * does on prose.
 */
final class Notes {

    private static final List<String> WORDS = List.of("""
            the the the the to to to and and of of a a in in is for for on with at by from that this it as be was
            not please order parcel delivery customer address invoice payment refund warehouse courier driver
            package item items box pallet label receipt account leave ring call send deliver collect return replace
            cancel confirm check sign wrap pack hold change update contact arrange include remove before after
            between until during behind beside under above inside outside near opposite through without morning
            afternoon evening today tomorrow Monday Tuesday Wednesday Thursday Friday Saturday weekend holiday
            January March June October door gate porch garage reception office neighbour building floor entrance
            street avenue road lane station garden kitchen basement lift stairs fragile heavy urgent damaged missing
            wrong spare second large small blue green black white wooden glass cotton leather steel frozen chair
            table lamp shelf cable charger battery printer monitor keyboard jacket boots blanket kettle coffee
            bottle candle mirror bicycle helmet asked wants said needs prefers expects paid ordered received
            reported agreed promised moved called arrived delayed reserved approved because although unless when
            while if but only also again already still never usually perhaps instead together separately discount
            voucher gift message birthday wedding company department manager colleague supplier customs insurance
            warranty quantity price total phone email number code reference signature photo instructions question
            problem complaint answer attempt schedule priority standard express
            """.strip().split("\\s+"));

    /** The notes repeat after this much text, which is more than a transaction or a broker's batch holds. */
    private static final int TOTAL_BYTES = 2_000_000;

    private final List<String> notes;

    /** They are made in advance, so that publishers don't spend time on them. */
    Notes(int length) {
        Random random = new Random(1);
        this.notes = Stream.generate(() -> text(random, length))
                .limit(Math.max(1, TOTAL_BYTES / length))
                .toList();
    }

    String of(long id) {
        return notes.get((int) (id % notes.size()));
    }

    private static String text(Random random, int length) {
        StringBuilder text = new StringBuilder();
        while (text.length() < length) {
            text.append(word(random)).append(random.nextInt(10) == 0 ? ". " : " ");
        }
        return text.substring(0, length);
    }

    private static String word(Random random) {
        return switch (random.nextInt(10)) {
            case 0 -> Integer.toString(random.nextInt(100_000));
            case 1 -> Integer.toHexString(random.nextInt());
            default -> WORDS.get(random.nextInt(WORDS.size()));
        };
    }
}
