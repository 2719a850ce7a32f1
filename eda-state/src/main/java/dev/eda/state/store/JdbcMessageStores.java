package dev.eda.state.store;

import dev.eda.Digest;
import dev.eda.EventSerializer;
import dev.eda.jdbc.Database;
import dev.eda.spi.Tenants;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Opens stores in the application's database. Its instances share the store of a name, and no other application does. */
public final class JdbcMessageStores {

    private final Supplier<Database> database;
    private final String namespace;
    private final UnaryOperator<String> scope;
    private final EventSerializer serializer;
    private final Tenants tenants;

    /** Inject the bean. The scope makes a digest of a name. */
    public JdbcMessageStores(
            Supplier<Database> database, String namespace, UnaryOperator<String> scope, EventSerializer serializer) {
        this(database, namespace, scope, serializer, Tenants.NONE);
    }

    /** The same, with stores that keep tenants apart. */
    public JdbcMessageStores(
            Supplier<Database> database,
            String namespace,
            UnaryOperator<String> scope,
            EventSerializer serializer,
            Tenants tenants) {
        this.tenants = tenants;
        this.database = database;
        this.namespace = Digest.of(namespace);
        this.scope = scope;
        this.serializer = serializer;
    }

    /** Keeps everything. An indexer that is added later covers only later entries. */
    public MessageStore open(String name, Indexer indexer) {
        return IndexedStore.of(entriesOf(scope.apply(name)).createIfAbsent(namespace), indexer, tenants);
    }

    /** As {@link MessageStore#erase}, in every store that an application of the namespace has ever opened here. */
    public void erase(String destination, String key) {
        all().forEach(store -> store.erase(destination, key));
    }

    /** As {@link MessageStore#destinations}, of all those stores. */
    public Set<String> destinations() {
        return all().flatMap(store -> store.destinations().stream()).collect(Collectors.toSet());
    }

    private Stream<MessageStore> all() {
        return database
                .get()
                .own()
                .query("select store from eda_store where namespace = ?", (row, n) -> row.getString(1), namespace)
                .stream()
                .map(store -> IndexedStore.of(entriesOf(store), Indexer.NONE, tenants));
    }

    private JdbcEntries entriesOf(String store) {
        return new JdbcEntries(database.get(), new StoredForm(store, serializer));
    }
}
