package dev.eda.broker;

import dev.eda.codec.JsonText;
import dev.eda.transport.OutboundMessage;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/**
 * A message's headers, as a CloudEvent sees them.
 *
 * @param attributes without their prefix
 * @param others those that are neither an attribute nor a part of EDA's own routing
 * @param binary whether the attributes are the event's, and the body is only its data
 */
record CloudEventHeaders(Map<String, String> attributes, Map<String, String> others, boolean binary) {

    static final String KAFKA_PREFIX = "ce_";

    /** The prefixes of the bindings for Kafka, HTTP and AMQP. Bridges copy headers from one to the other. */
    private static final Pattern ATTRIBUTE = Pattern.compile("(ce[_-]|cloudEvents[_:])(.+)", Pattern.CASE_INSENSITIVE);

    static CloudEventHeaders of(Map<String, String> headers) {
        Map<String, String> attributes = new HashMap<>();
        Map<String, String> others = new HashMap<>();
        boolean structured = false;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            String name = header.getKey();
            Matcher attribute = ATTRIBUTE.matcher(name);
            if (attribute.matches()) {
                attributes.put(nameOf(attribute), JsonText.unquote(header.getValue()));
            } else if (name.equalsIgnoreCase(OutboundMessage.CONTENT_TYPE)) {
                String contentType = JsonText.unquote(header.getValue());
                // The attribute comes first, since a client may set a content type of its own by default.
                attributes.putIfAbsent("datacontenttype", contentType);
                // A structured event may repeat its attributes in headers, and only the content type tells.
                structured |= StringUtils.startsWithIgnoreCase(contentType, "application/cloudevents");
            } else if (!name.equals(OutboundMessage.KEY)) {
                others.put(ForeignNames.fit(name), header.getValue());
            }
        }
        return new CloudEventHeaders(attributes, others, attributes.containsKey("specversion") && !structured);
    }

    /** Kafka's header names are case-sensitive, so an extension keeps its spelling there. HTTP's are not. */
    private static String nameOf(Matcher attribute) {
        String name = attribute.group(2);
        return ForeignNames.fit(attribute.group(1).equals(KAFKA_PREFIX) ? name : name.toLowerCase(Locale.ROOT));
    }
}
