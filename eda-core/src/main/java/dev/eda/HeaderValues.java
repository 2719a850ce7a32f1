package dev.eda;

import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.format.datetime.standard.DateTimeFormatterRegistrar;
import org.springframework.format.support.FormattingConversionService;

/** Converts header text to other types. */
final class HeaderValues {

    private static final FormattingConversionService CONVERSIONS = new FormattingConversionService();

    static {
        DefaultConversionService.addDefaultConverters(CONVERSIONS);
        DateTimeFormatterRegistrar times = new DateTimeFormatterRegistrar();
        times.setUseIsoFormat(true);
        times.registerFormatters(CONVERSIONS);
    }

    private HeaderValues() {}

    static <T> @Nullable T convert(String name, String text, Class<T> type) {
        try {
            return CONVERSIONS.convert(type == String.class ? text : text.strip(), type);
        } catch (ConversionException e) {
            // The cause quotes the value, which must stay out of the log.
            throw new EventSerializationException("The header '" + name + "' can't be read as " + type.getSimpleName());
        }
    }
}
