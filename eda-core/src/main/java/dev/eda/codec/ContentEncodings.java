package dev.eda.codec;

import dev.eda.EventSerializationException;
import java.util.Locale;
import java.util.Set;
import org.springframework.util.StringUtils;

/** What a {@code content-encoding} header says about compression. */
public final class ContentEncodings {

    public static final String HEADER = "content-encoding";

    private static final Set<String> GZIP = Set.of("gzip", "x-gzip");

    /** Any name that is in neither set is ignored, because AMQP clients put a charset in this header. */
    private static final Set<String> UNSUPPORTED =
            Set.of("br", "bzip2", "compress", "deflate", "lz4", "snappy", "zip", "zstd");

    private ContentEncodings() {}

    /**
     * Whether the value declares gzip. It may be a list, which Spring AMQP can also write as {@code gzip:UTF-8}.
     *
     * @throws EventSerializationException if it declares another compression
     */
    public static boolean isGzip(String value) {
        boolean gzip = false;
        for (String name : namesIn(value)) {
            if (UNSUPPORTED.contains(name)) {
                throw new EventSerializationException("The content encoding is " + name + ", and only gzip is read");
            }
            gzip |= GZIP.contains(name);
        }
        return gzip;
    }

    private static String[] namesIn(String value) {
        return StringUtils.tokenizeToStringArray(value.toLowerCase(Locale.ROOT), ",:");
    }
}
