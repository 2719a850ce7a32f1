package dev.eda.transport;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CursorTests {
    private final Cursor cursor = new Cursor(10);

    @Test
    void itStaysAtTheLastAcknowledgementWhileAnEventIsOutstanding() {
        cursor.handOut(12);
        cursor.handOut(15);
        cursor.scannedTo(20);
        assertThat(cursor.done()).isEqualTo(10);

        cursor.acknowledge(12);
        assertThat(cursor.done()).isEqualTo(12);

        cursor.acknowledge(15);
        assertThat(cursor.done()).isEqualTo(20);
    }

    @Test
    void itNeverGoesBack() {
        cursor.scannedTo(20);
        cursor.handOut(25);
        assertThat(cursor.done()).isEqualTo(20);

        cursor.acknowledge(25);
        cursor.acknowledge(21);
        assertThat(cursor.done()).isEqualTo(25);
    }
}
