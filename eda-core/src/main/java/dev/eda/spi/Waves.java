package dev.eda.spi;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Splits a batch for a receiver that doesn't keep the order within one. */
public final class Waves {

    private Waves() {}

    /** The first item of every lane is in the first wave, the second in the second, and so on. */
    public static <T> List<List<T>> of(List<T> items, Function<T, Object> laneOf) {
        List<List<T>> waves = new ArrayList<>();
        Map<Object, Integer> counts = new HashMap<>();
        for (T item : items) {
            int number = counts.merge(laneOf.apply(item), 1, Integer::sum);
            if (number > waves.size()) {
                waves.add(new ArrayList<>());
            }
            waves.get(number - 1).add(item);
        }
        return waves;
    }
}
