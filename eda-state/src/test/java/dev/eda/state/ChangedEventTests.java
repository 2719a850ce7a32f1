package dev.eda.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedEventTests {

    @RegisterExtension
    final Site site = new Site();

    @EdaEvent(type = "product.labelled", destination = "products")
    record Labelled(@EventKey String id, String label) {}

    @EdaEvent(type = "product.labelled", destination = "products")
    record Renamed(@EventKey String id, String title) {}

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void aViewKeepsTheFieldsOfItsEventsFromBeingRenamed(String kind) {
        Site.App first = site.on(kind)
                .withView(views ->
                        views.define("labels", String.class).on(Labelled.class, (label, event) -> event.label()));
        assertThat(first.publish(new Labelled("a", "Tea")).entities()).containsEntry("a", "Tea");
        first.close();

        assertThatException()
                .isThrownBy(() -> site.withView(views ->
                        views.define("labels", String.class).on(Renamed.class, (label, event) -> event.title())))
                .withStackTraceContaining("A view is built from such events");
    }
}
