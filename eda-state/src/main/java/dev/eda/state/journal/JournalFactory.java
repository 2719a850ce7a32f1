package dev.eda.state.journal;

import dev.eda.Names;
import dev.eda.engine.ModuleContext;
import dev.eda.spi.Tenants;
import dev.eda.state.Journal;
import dev.eda.state.Journals;
import dev.eda.state.StateRepository;
import dev.eda.state.StateView;
import dev.eda.state.follow.Followers;
import dev.eda.state.follow.Sources;
import dev.eda.state.store.Index;
import dev.eda.state.store.MessageStore;
import dev.eda.state.view.Folds;
import dev.eda.state.view.View;
import dev.eda.transport.Message;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Makes journals, and keeps a list of them. */
public final class JournalFactory implements Journals {

    private final ModuleContext engine;
    private final Followers followers;
    private final Function<String, MessageStore> usualStore;
    private final List<RunningJournal> built = new CopyOnWriteArrayList<>();

    public JournalFactory(ModuleContext engine, Followers followers, Function<String, MessageStore> usualStore) {
        this.engine = engine;
        this.followers = followers;
        this.usualStore = usualStore;
    }

    @Override
    public Builder define(String name) {
        return new Definition(Names.check("journal's name", name));
    }

    public List<RunningJournal> all() {
        return built;
    }

    private final class Definition implements Builder {

        private final String name;
        private final Set<String> wholeDestinations = new TreeSet<>();
        private @Nullable View<?> view;
        private @Nullable String repository;
        private @Nullable MessageStore store;
        private UnaryOperator<String> mapping = UnaryOperator.identity();

        Definition(String name) {
            this.name = name;
        }

        @Override
        public Builder of(StateView<?> given) {
            if (!(given instanceof View<?> own)) {
                throw new IllegalArgumentException("A journal needs a view that StateViews has built");
            }
            view = own;
            repository = own.name();
            return this;
        }

        @Override
        public Builder of(StateRepository<?> given, String... destinations) {
            repository = given.name();
            return from(destinations);
        }

        @Override
        public Builder from(String... destinations) {
            Stream.of(destinations)
                    .forEach(destination -> wholeDestinations.add(Names.check("destination", destination)));
            return this;
        }

        @Override
        public Builder store(MessageStore store) {
            Assert.isTrue(store.indexes().contains(Index.JOURNAL_KEY), "A journal's store needs Indexer.journalKey()");
            Assert.isTrue(!store.isReadOnly(), "A journal's store must not be read-only");
            // Each would take the other's positions for its own.
            Assert.isTrue(
                    built.stream().noneMatch(other -> other.store().equals(store)),
                    "Each journal needs a store of its own");
            this.store = store;
            return this;
        }

        @Override
        public Builder journalKeyOf(UnaryOperator<String> mapping) {
            this.mapping = mapping;
            return this;
        }

        @Override
        public Journal build() {
            String journal = "journal '" + name + "'";
            Folds<?> folds = view == null ? null : view.folds();
            Set<String> destinations = new TreeSet<>(wholeDestinations);
            destinations.addAll(folds == null ? Set.of() : folds.destinations());
            Assert.isTrue(
                    !destinations.isEmpty(),
                    () -> "The " + journal + " has no destination. Give it a view with of(), or name one with from().");
            Sources sources = new Sources(engine, journal, 1, destinations, true);
            MessageStore chosen = store != null ? store : usualStore.apply(name);
            if (chosen instanceof Tenants.Aware aware) {
                aware.setTenants(engine.tenants());
            }
            Predicate<Message> wanted = message ->
                    wholeDestinations.contains(message.destination()) || (folds != null && folds.takes(message));
            RunningJournal running = new RunningJournal(
                    name,
                    repository,
                    view,
                    chosen,
                    mapping,
                    followers.add(sources, new Recording(chosen, destinations, wanted, engine.reader())));
            built.add(running);
            return running;
        }
    }
}
