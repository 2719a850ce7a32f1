package dev.eda.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.engine.Engine;
import dev.eda.test.TestBus;
import dev.eda.testbed.BrokerServer;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class BrokerProfilesTest {

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "redis"})
    void anOrderShips(String profile) {
        try (BrokerServer broker = BrokerServer.start(profile);
                ConfigurableApplicationContext context = SpringApplication.run(
                        ShopApplication.class,
                        Stream.concat(
                                        Stream.of(
                                                "spring.profiles.active=" + profile,
                                                "server.port=0",
                                                "spring.datasource.url=",
                                                "shop.mail.failure-rate=0"),
                                        broker.properties().entrySet().stream())
                                .map(setting -> "--" + setting)
                                .toArray(String[]::new))) {
            ShopClient shop =
                    new ShopClient(context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));

            long order = shop.place("coffee", 1);
            TestBus.of(context).awaitIdle(Duration.ofMinutes(1));

            assertThat(shop.statusOf(order)).isEqualTo("SHIPPED");
            assertThat(context.getBean(Engine.class).settings().provider()).isEqualTo(profile);
        }
    }
}
