package dev.eda.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Topic;
import io.nats.client.impl.Headers;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Converts messages. Text that a NATS header can't hold travels as an encoded word of RFC 2047. */
final class NatsMessages {

    private static final Pattern WORD =
            Pattern.compile("=\\?UTF-8\\?B\\?((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)\\?=");

    private static final Pattern READABLE = Pattern.compile("NATS/1\\.0\r\n(?:[!-9;-~]++:[ -~]*+\r\n)*+\r\n");

    /** This keeps a dead letter's stack trace within the 64 kB that JetStream allows for all headers. */
    private static final int MAX_DEAD_LETTER_HEADER = 8_000;

    private NatsMessages() {}

    static Headers headersOf(OutboundMessage message) {
        Headers headers = new Headers();
        int max = message.topic().holdsDeadLetters() ? MAX_DEAD_LETTER_HEADER : Integer.MAX_VALUE;
        message.headers()
                .forEach((name, value) ->
                        headers.put(name(name), value(value.substring(0, Math.min(max, value.length())))));
        if (message.key() != null) {
            headers.put(OutboundMessage.KEY, value(message.key()));
        }
        return headers;
    }

    /** The server obeys headers that start with "Nats-", and would drop or delete messages for some of them. */
    private static String name(String name) {
        return name.isEmpty()
                        || name.contains(":")
                        || name.contains(" ")
                        || StringUtils.startsWithIgnoreCase(name, "Nats-")
                ? word(name)
                : value(name);
    }

    private static String value(String text) {
        boolean plain = !text.startsWith("=?") && !text.startsWith(" ") && !text.endsWith(" ");
        for (int i = 0; plain && i < text.length(); i++) {
            plain = text.charAt(i) >= ' ' && text.charAt(i) <= '~';
        }
        return plain ? text : word(text);
    }

    private static String word(String text) {
        return "=?UTF-8?B?" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)) + "?=";
    }

    private static String decode(String text) {
        Matcher word = text.startsWith("=?") ? WORD.matcher(text) : null;
        return word != null && word.matches()
                ? InboundMessage.text(Base64.getDecoder().decode(word.group(1)))
                : text;
    }

    /**
     * Rewrites a stored message's block of headers, as it is on the wire, so that jnats can read it. Lines that aren't
     * headers are left out. So is a status in the first line, for which jnats would take the message for the server's own.
     */
    static String readable(byte[] block) {
        String ascii = new String(block, US_ASCII);
        if (READABLE.matcher(ascii).matches()) {
            return ascii;
        }
        return new String(block, UTF_8)
                .lines()
                .skip(1)
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .map(pair -> name(decode(pair[0].strip())) + ":" + value(decode(pair[1].strip())) + "\r\n")
                .collect(Collectors.joining("", "NATS/1.0\r\n", "\r\n"));
    }

    static InboundMessage read(
            Topic topic,
            int number,
            long sequence,
            ZonedDateTime time,
            @Nullable Headers given,
            byte @Nullable [] body) {
        Map<String, String> headers = new HashMap<>();
        if (given != null) {
            given.forEach((name, values) -> headers.put(decode(name), decode(values.get(values.size() - 1))));
        }
        String key = headers.remove(OutboundMessage.KEY);
        // The time is a part of the place, because a stream that is created again counts from 1.
        return new InboundMessage(
                topic,
                topic.partition(number),
                sequence,
                key,
                headers,
                body == null || body.length == 0 ? null : body,
                time.toInstant(),
                () -> topic.name() + "/" + number + "/" + sequence + "/"
                        + time.toInstant().toEpochMilli());
    }
}
