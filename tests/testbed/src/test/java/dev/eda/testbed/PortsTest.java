package dev.eda.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PortsTest {

    @Test
    void neverGivesAPortTwice() {
        assertThat(IntStream.range(0, 2_000).map(n -> Ports.free())).doesNotHaveDuplicates();
    }
}
