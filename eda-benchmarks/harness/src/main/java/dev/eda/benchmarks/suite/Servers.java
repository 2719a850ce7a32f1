package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.workload.Server;
import dev.eda.testbed.DatabaseServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The private servers of one run. */
public final class Servers implements AutoCloseable {

    private final List<DatabaseServer> started = new ArrayList<>();
    private final Map<String, String> urls = new HashMap<>();

    public void start(Server kind) {
        DatabaseServer server =
                kind == Server.MARIADB ? DatabaseServer.privateMariadb() : DatabaseServer.privatePostgres();
        started.add(server);
        String url = server.newDatabase();
        if (kind == Server.COUNTING_POSTGRES) {
            new JdbcTemplate(new DriverManagerDataSource(url))
                    .execute("alter system set shared_preload_libraries = 'pg_stat_statements'");
            server.restart();
        }
        urls.put(kind.urlVariable(), url);
    }

    /** Tells a contender's JVM where the servers are. */
    public Map<String, String> environment() {
        return urls;
    }

    @Override
    public void close() {
        started.forEach(DatabaseServer::close);
    }
}
