package dev.eda.state.autoconfigure;

import dev.eda.Digest;
import dev.eda.EventSerializer;
import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import dev.eda.autoconfigure.EdaProperties;
import dev.eda.autoconfigure.Settings;
import dev.eda.engine.ModuleContext;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.jdbc.autoconfigure.EdaJdbcAutoConfiguration;
import dev.eda.spi.Tenants;
import dev.eda.state.Journal;
import dev.eda.state.StateRepository;
import dev.eda.state.StateView;
import dev.eda.state.endpoint.StateResource;
import dev.eda.state.follow.Followers;
import dev.eda.state.journal.JournalFactory;
import dev.eda.state.store.Indexer;
import dev.eda.state.store.JdbcMessageStores;
import dev.eda.state.store.MessageStores;
import dev.eda.state.store.RedisMessageStores;
import dev.eda.state.view.ViewFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import tools.jackson.databind.json.JsonMapper;

/** The factories of views, journals and stores. Nothing is read or created until one of them is used. */
@AutoConfiguration(
        after = {EdaAutoConfiguration.class, EdaJdbcAutoConfiguration.class},
        afterName = "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration")
@ConditionalOnBean(ModuleContext.class)
@EnableConfigurationProperties(EdaStateProperties.class)
@Import(StateErasure.class)
public final class EdaStateAutoConfiguration {

    /** A lazy view would catch up during the first request that needs it. */
    @Bean
    static LazyInitializationExcludeFilter edaEagerState() {
        return LazyInitializationExcludeFilter.forBeanTypes(StateView.class, Journal.class);
    }

    @Bean
    static TenantBeans edaStateTenantBeans(ConfigurableListableBeanFactory beans) {
        return new TenantBeans(beans);
    }

    @Bean
    StateStorage edaStateStorage(
            ModuleContext engine, ObjectProvider<EdaDatabases> databases, EdaStateProperties properties) {
        return new StateStorage(
                engine.settings(),
                databases.getIfAvailable(),
                properties.snapshots().folder());
    }

    @Bean
    Followers edaFollowers(ModuleContext engine, EdaProperties properties, StateStorage storage) {
        return new Followers(
                engine.workers(),
                storage::firstProvider,
                Settings.duration("eda.stalled-after", properties.stalledAfter()),
                engine.settings().limits().shutdownTimeout());
    }

    @Bean
    ViewFactory edaStateViews(
            ModuleContext engine, Followers followers, StateStorage storage, ObjectProvider<JsonMapper> mappers) {
        return new ViewFactory(engine, followers, mappers.getIfUnique(JsonMapper::shared), storage::snapshotsOf);
    }

    @Bean
    @ConditionalOnMissingBean
    JdbcMessageStores edaJdbcMessageStores(ModuleContext engine, StateStorage storage, EventSerializer serializer) {
        return new JdbcMessageStores(
                storage::database, engine.settings().namespace(), storage::scope, serializer, engine.tenants());
    }

    @Bean
    JournalFactory edaJournals(
            ModuleContext engine, Followers followers, StateStorage storage, EventSerializer serializer) {
        JdbcMessageStores stores = new JdbcMessageStores(
                storage::database,
                engine.settings().namespace(),
                name -> Digest.of("journal", storage.scope(name)),
                serializer);
        return new JournalFactory(
                engine,
                followers,
                name -> storage.hasDatabase()
                        ? stores.open(name, Indexer.journalKey())
                        : MessageStores.indexing(Indexer.journalKey()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RedisConnectionFactory.class)
    @ConditionalOnSingleCandidate(RedisConnectionFactory.class)
    @ImportRuntimeHints(Hints.class)
    static class WithRedis {

        @Bean
        @ConditionalOnMissingBean
        RedisMessageStores edaRedisMessageStores(
                RedisConnectionFactory redis, StateStorage storage, EventSerializer serializer, Tenants tenants) {
            return new RedisMessageStores(redis, storage::scope, serializer, tenants);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(name = "eda.state.endpoint.enabled", matchIfMissing = true)
    static class Shown {

        @Bean
        StateResource edaStateResource(
                ViewFactory views,
                ObjectProvider<StateRepository<?>> repositories,
                JournalFactory journals,
                EdaStateProperties properties,
                ModuleContext engine,
                ObjectProvider<JsonMapper> mappers,
                Environment environment) {
            Settings.requireStillOn(environment, "eda.state.endpoint.enabled");
            return new StateResource(
                    views,
                    repositories,
                    journals,
                    properties.endpoint().excluded(),
                    engine,
                    mappers.getIfUnique(JsonMapper::shared));
        }

        @Bean
        ConsolePage edaStatePage() {
            return new ConsolePage("state", "State", new ClassPathResource("page-state.js", StateResource.class));
        }
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern("dev/eda/state/store/store.lua");
        }
    }
}
