package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.eda.EdaListener;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** The application's name stands in for every driver property, such as {@code sslmode}, because the server shows it. */
class NotificationTests {

    private static final String URL = "${spring.datasource.url}";

    @RegisterExtension
    final Apps apps = new Apps();

    private final String url = Databases.POSTGRESQL.create();

    static class Listener {

        @EdaListener("*")
        void on() {}
    }

    static class BootsPool {}

    static class WrappedPool {

        @Bean(defaultCandidate = false)
        HikariDataSource pool(@Value(URL) String url) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            pool.setDataSourceProperties(named());
            return pool;
        }

        @Bean
        DataSource dataSource(@Value("#{pool}") DataSource pool) {
            return new LazyConnectionDataSourceProxy(pool);
        }
    }

    static class PoolOverTheDriversDataSource {

        @Bean
        DataSource dataSource(@Value(URL) String url) {
            HikariDataSource pool = new HikariDataSource();
            pool.setDataSource(new DriversDataSource().dataSource(url));
            return pool;
        }
    }

    static class DriversDataSource {

        @Bean
        DataSource dataSource(@Value(URL) String url) {
            PGSimpleDataSource source = new PGSimpleDataSource();
            source.setUrl(url);
            source.setApplicationName("shop");
            return source;
        }
    }

    static class NoPool {

        @Bean
        DataSource dataSource(@Value(URL) String url) {
            return new DriverManagerDataSource(url, named());
        }
    }

    /** It shows its URL, as every pool does, and keeps its other settings to itself. */
    public static class UnknownPool extends AbstractDataSource {

        private final String url;

        UnknownPool(@Value(URL) String url) {
            this.url = url;
        }

        public String getUrl() {
            return url;
        }

        @Override
        public Connection getConnection() throws SQLException {
            return DriverManager.getConnection(url, named());
        }

        @Override
        public Connection getConnection(String user, String password) throws SQLException {
            return getConnection();
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                BootsPool.class,
                WrappedPool.class,
                PoolOverTheDriversDataSource.class,
                DriversDataSource.class,
                NoPool.class
            })
    void listensWithThePoolsDriverProperties(Class<?> setUp) {
        start(setUp);

        await().until(() -> !listening().isEmpty());
        assertThat(listening()).containsExactly("shop");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void pollsWhereThePoolsSettingsAreUnknown(CapturedOutput output) {
        start(UnknownPool.class);

        await().until(() -> output.getAll().contains("can't open a connection with the same settings"));
        assertThat(listening()).isEmpty();
    }

    private void start(Class<?> setUp) {
        apps.start(
                url,
                new ConcurrentLinkedQueue<>(),
                List.of(Listener.class, setUp),
                "spring.datasource.hikari.data-source-properties.ApplicationName=shop");
    }

    private List<String> listening() {
        return Apps.jdbc(url)
                .queryForList(
                        "select application_name from pg_stat_activity where datname = current_database() and query like 'listen %'",
                        String.class);
    }

    private static Properties named() {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "shop");
        return properties;
    }
}
