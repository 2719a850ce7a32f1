package dev.eda.state.store;

import dev.eda.EventSerializer;
import dev.eda.jdbc.Database;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Opens stores in the application's database. Its instances share the store of a name, and no other application does. */
public final class JdbcMessageStores {

    private final Supplier<Database> database;
    private final UnaryOperator<String> scope;
    private final EventSerializer serializer;

    /** Inject the bean. The scope makes a digest of a name. */
    public JdbcMessageStores(Supplier<Database> database, UnaryOperator<String> scope, EventSerializer serializer) {
        this.database = database;
        this.scope = scope;
        this.serializer = serializer;
    }

    /** Keeps everything. An indexer that is added later covers only later entries. */
    public MessageStore open(String name, Indexer indexer) {
        return IndexedStore.of(new JdbcEntries(database.get(), new StoredForm(scope.apply(name), serializer)), indexer);
    }
}
