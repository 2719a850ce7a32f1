package dev.eda.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DataSubject;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.PersonalData;
import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.engine.Engine;
import dev.eda.state.endpoint.StateResource;
import dev.eda.state.journal.JournalFactory;
import dev.eda.state.view.ViewFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

class PersonalDataTests {

    @RegisterExtension
    final Site site = new Site().with("eda.master-key", Base64.getEncoder().encodeToString(new byte[32]));

    record Visit(
            @DataSubject String visitor,
            @PersonalData @Nullable String name) {}

    record Room(String names) {}

    private final AtomicInteger folded = new AtomicInteger();
    private volatile CompletableFuture<Boolean> mayFold = CompletableFuture.completedFuture(true);

    private Site.App start() {
        return site.withView(views -> views.define("rooms", Room.class)
                .from("visits")
                .on("visit", (room, event) -> {
                    mayFold.join();
                    folded.incrementAndGet();
                    return new Room((room == null ? "" : room.names() + ", ")
                            + event.payloadAs(Visit.class).name());
                })
                .snapshotEvery(Duration.ofHours(1)));
    }

    private static EventEnvelope visit(String room, String visitor, String name) {
        return EventEnvelope.builder("visits", "visit")
                .key(room)
                .payload(new Visit(visitor, name))
                .build();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "redis"})
    void onlyTheEntitiesOfAForgottenSubjectAreFoldedAgainAndNoSnapshotHasAValue(String kind) throws IOException {
        site.on(kind);
        Site.App app = start().publish(
                        visit("a", "7", "Ann Lee"),
                        visit("a", "8", "Bob Ray"),
                        visit("b", "8", "Bob Ray"),
                        visit("c", "9", "Cy Orr"));
        assertThat(app.entities()).containsEntry("a", new Room("Ann Lee, Bob Ray"));
        app.close();
        Site.App other = site.publisher();
        assertThat(snapshotsIn(other)).contains("@encrypted").doesNotContain("Ann Lee", "Bob Ray");

        folded.set(0);
        Site.App restarted = start();
        assertThat(restarted.entities()).containsEntry("a", new Room("Ann Lee, Bob Ray"));
        assertThat(shownIn(restarted)).contains("holds personal data").doesNotContain("Ann Lee");
        other.bean(EdaOperations.class).forget("7");
        Site.soon()
                .untilAsserted(
                        () -> assertThat(restarted.<Room>view().find("a")).contains(new Room("null, Bob Ray")));
        assertThat(folded).hasValue(2);
        assertThat(restarted.publish(visit("a", "9", "Cy Orr")).entities())
                .containsEntry("a", new Room("null, Bob Ray, Cy Orr"));
        restarted.close();

        other.bean(EdaOperations.class).forget("8");
        assertThat(start().entities())
                .isEqualTo(Map.of("a", new Room("null, null, Cy Orr"), "b", new Room("null"), "c", new Room("Cy Orr")));
    }

    @Test
    void whileItFoldsAgainAViewAnswersOnlyForTheOtherEntities() {
        site.on("h2");
        Site.App app = start().publish(visit("a", "7", "Ann Lee"), visit("b", "8", "Bob Ray"));
        StateView<Room> view = app.view();
        assertThat(app.entities()).containsEntry("a", new Room("Ann Lee"));
        mayFold = new CompletableFuture<>();

        app.bean(EdaOperations.class).forget("7");
        try {
            assertThat(view.find("b")).contains(new Room("Bob Ray"));
            assertThatThrownBy(() -> view.find("a"))
                    .isInstanceOf(StateUnavailableException.class)
                    .hasMessageContaining("forgotten");
        } finally {
            mayFold.complete(true);
        }
        assertThat(view.find("a")).contains(new Room("null"));

        app.bean(EdaOperations.class).forget("8");
        assertThat(view.page(null, 10)).extracting(Map.Entry::getValue).containsOnly(new Room("null"));
    }

    private static String shownIn(Site.App app) {
        StateResource resource = new StateResource(
                app.bean(ViewFactory.class),
                app.context().getBeanProvider(ResolvableType.forClass(StateRepository.class)),
                app.bean(JournalFactory.class),
                Set.of(),
                app.bean(Engine.class),
                JsonMapper.shared());
        EdaRequest request = new EdaRequest(List.of(), Map.of("repository", "rooms"), true, "test");
        return new String(((EdaResource.Content) resource.read(request)).bytes(), UTF_8);
    }

    private static String snapshotsIn(Site.App app) throws IOException {
        ByteArrayOutputStream parts = new ByteArrayOutputStream();
        app.jdbc()
                .queryForList("select content from eda_snapshot order by name, part", byte[].class)
                .forEach(parts::writeBytes);
        return new String(new GZIPInputStream(new ByteArrayInputStream(parts.toByteArray())).readAllBytes(), UTF_8);
    }
}
