package dev.eda.benchmarks.report;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A command line of {@code --name=value} options and {@code --flag}s. */
public final class Options {

    private final List<String> arguments;

    public Options(String... arguments) {
        this.arguments = List.of(arguments);
    }

    /** Exits with the usage text when asked for it, or when given an option that the text doesn't start a line with. */
    public static Options checked(String usage, String... arguments) {
        for (String argument : arguments) {
            String name = argument.split("=", 2)[0];
            if (name.equals("--help")) {
                System.out.print(usage);
                System.exit(0);
            }
            String form = argument.contains("=") ? name + "=" : name + " ";
            if (!name.startsWith("--")
                    || usage.lines().noneMatch(line -> line.strip().startsWith(form))) {
                System.err.print("Unknown option: " + argument + "\n" + usage);
                System.exit(2);
            }
        }
        return new Options(arguments);
    }

    public boolean flag(String name) {
        return arguments.contains("--" + name);
    }

    /** The last value given. */
    public String text(String name, String fallback) {
        List<String> values = all(name);
        return values.isEmpty() ? fallback : values.get(values.size() - 1);
    }

    public int count(String name, int fallback) {
        int count = Integer.parseInt(text(name, String.valueOf(fallback)));
        if (count < 1) {
            throw new IllegalArgumentException("--" + name + " must be at least 1");
        }
        return count;
    }

    public Duration seconds(String name, double fallback) {
        return Duration.ofMillis(Math.round(1000 * Double.parseDouble(text(name, String.valueOf(fallback)))));
    }

    /** The constants named in a comma-separated value, in their declared order; all of them by default. */
    public <E extends Enum<E>> List<E> choices(String name, Class<E> type) {
        List<E> known = List.of(type.getEnumConstants());
        String given = text(name, "");
        if (given.isEmpty()) {
            return known;
        }
        return Arrays.stream(given.split(",", -1))
                .map(choice -> known.stream()
                        .filter(constant -> constant.name().equalsIgnoreCase(choice.replace('-', '_')))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "--" + name + " takes " + known + ", and not '" + choice + "'")))
                .distinct()
                .sorted()
                .toList();
    }

    /** Every {@code --jvm} as it is, and every {@code --property} as a system property, which Spring Boot reads. */
    public List<String> jvmArguments() {
        return Stream.concat(all("jvm").stream(), all("property").stream().map(property -> "-D" + property))
                .toList();
    }

    private List<String> all(String name) {
        String prefix = "--" + name + "=";
        return arguments.stream()
                .filter(argument -> argument.startsWith(prefix))
                .map(argument -> argument.substring(prefix.length()))
                .toList();
    }
}
