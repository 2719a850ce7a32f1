package dev.eda.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTests {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        0 30 2 * * *     | 2027-03-27T03:00+01:00 | 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00
        0 0/20 2,3 * * * | 2027-03-28T01:00+01:00 | 2027-03-28T03:00+02:00 2027-03-28T03:20+02:00
        0 30 2 * * *     | 2027-10-30T03:00+02:00 | 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00
        0 30 2 * * *     | 2027-10-31T02:10+01:00 | 2027-11-01T02:30+01:00
        0 30 * * * *     | 2027-10-31T01:40+02:00 | 2027-10-31T02:30+02:00 2027-10-31T02:30+01:00 2027-10-31T03:30+01:00
        @Hourly          | 2027-03-28T00:30+01:00 | 2027-03-28T01:00+01:00 2027-03-28T03:00+02:00 2027-03-28T04:00+02:00
        0 0 0 l * ?      | 2028-01-31T00:00+01:00 | 2028-02-29T00:00+01:00 2028-03-31T00:00+02:00
        """)
    void firesAtTheseTimes(String expression, OffsetDateTime after, String expected) {
        Cron cron = Cron.parse(Cron.of(expression, BERLIN).toString());
        List<String> times = List.of(expected.split(" ", -1));

        assertThat(Stream.iterate(cron.next(after.toInstant()), cron::next)
                        .limit(times.size())
                        .map(time -> time.atZone(BERLIN).toOffsetDateTime().toString()))
                .isEqualTo(times);
    }

    @Property(tries = 60, seed = "7")
    void overAYearADailyTimeFiresOnceADayAndAQuarterHourlyOneEveryFifteenMinutes(
            @ForAll @IntRange(max = 1439) int minute, @ForAll @IntRange(max = 3) int place) {
        ZoneId zone = ZoneId.of(List.of("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "America/New_York")
                .get(place));
        Instant start = LocalDate.of(2027, 1, 1).atStartOfDay(zone).toInstant().minusSeconds(1);
        Cron daily = Cron.of("0 " + minute % 60 + " " + minute / 60 + " * * *", zone);
        Cron often = Cron.of("0 */15 * * * *", zone);

        assertThat(Stream.iterate(daily.next(start), daily::next)
                        .limit(365)
                        .map(time -> LocalDate.ofInstant(time, zone).getDayOfYear()))
                .isEqualTo(IntStream.rangeClosed(1, 365).boxed().toList());
        Instant change = zone.getRules()
                .nextTransition(start.plus(Duration.ofDays(minute % 2 * 180L)))
                .getInstant();
        Stream.iterate(change.minusSeconds(7_200), time -> time.plusSeconds(900))
                .limit(16)
                .forEach(time -> assertThat(often.next(time)).isEqualTo(time.plusSeconds(900)));
    }
}
