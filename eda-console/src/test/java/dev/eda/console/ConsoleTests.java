package dev.eda.console;

import static dev.eda.console.Shops.VALUES;
import static dev.eda.console.Shops.WRITABLE;
import static dev.eda.console.Shops.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.actuator.endpoint.ConsolePage;
import dev.eda.actuator.endpoint.EdaRequest;
import dev.eda.actuator.endpoint.EdaResource;
import dev.eda.console.Shops.Shop;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

class ConsoleTests {

    private static final List<String> PAGES =
            List.of("Flow", "Dead letters", "Waiting", "Events", "Catalog", "Webhooks", "Overview");

    private static Browser browser;

    @RegisterExtension
    final Shops shops = new Shops();

    static class SinglePageSecurity {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .csrf(csrf -> csrf.spa())
                    .build();
        }
    }

    static class AnotherModule {
        @Bean
        ConsolePage page() {
            return new ConsolePage("greeting", "Greeting", new ByteArrayResource("""
                    import { get } from "./api.js";
                    import { fill, heading } from "./ui.js";
                    export default async (root) => fill(root, heading("Greeting", (await get("greeting")).text));
                    """.getBytes(UTF_8)));
        }

        @Bean
        EdaResource greeting() {
            return new EdaResource() {
                @Override
                public String name() {
                    return "greeting";
                }

                @Override
                public Object read(EdaRequest request) {
                    return Map.of("text", "Hello, " + request.shown("you"));
                }
            };
        }
    }

    @BeforeAll
    static void openBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void forgetTheLastTest() {
        browser.driver.manage().deleteAllCookies();
        browser.driver.manage().window().setSize(new Dimension(1300, 900));
        browser.driver.get("about:blank");
        browser.errors();
    }

    @Test
    void findsAFailureAndReplaysIt() {
        Shop shop = withDeadLetters(shops.start(WRITABLE, VALUES), "a full mailbox");
        open(shop, "");

        browser.click("Dead letters");
        browser.sees("3 dead letters, by cause", "mailer", "IllegalStateException");
        browser.click("Stack trace");
        browser.sees("No mail for a full mailbox", "Shops$Mailer.on");
        browser.click("Close");
        shops.doings.mailFails = order -> false;
        browser.click("Replay all");
        browser.sees("Replay 3 dead letters?");
        browser.click("Replay");

        browser.sees("3 of 3", "No dead letters");
        shop.bus().awaitIdle();
        assertThat(shops.doings.mailed("a")).containsExactly(1, 2);
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void offersNoChangeAndShowsNoValueByDefault() {
        open(withDeadLetters(shops.start(), "a secret"), "#dead-letters");

        browser.click("Stack trace");
        browser.sees("read-only", "values hidden", "Shops$Mailer.on");
        assertThat(browser.driver.getPageSource()).doesNotContain("a secret");
        assertThat(browser.buttons()).noneMatch(label -> label.matches("Replay.*|Discard.*"));
        browser.click("Close");
        browser.click("Overview");
        browser.sees("Instances");
        assertThat(browser.buttons()).noneMatch(label -> label.matches("Pause|Reset.*"));
    }

    @Test
    void showsMarkupAsTextOnEveryPageEvenOnANarrowScreen() {
        String markup = "<img src=x onerror=alert(1)><b>bold</b>";
        Shop shop =
                withDeadLetters(shops.start(List.of(Shops.Mailer.class, Shops.Ledger.class), WRITABLE, VALUES), markup);
        shop.bean(EventPublisher.class)
                .publish(EventEnvelope.builder(markup, markup)
                        .key(markup)
                        .header(markup, markup)
                        .payload(Map.of("id", 9007199254740993L, "price", new BigDecimal("1.10")))
                        .build());
        shop.sampled(() -> assertThat(shop.get("/flow").text()).contains("onerror"));
        open(shop, "#dead-letters");
        browser.click("Open");
        browser.sees("No mail for " + markup, "\"note\": \"" + markup + "\"");
        browser.click("Show what led");
        browser.sees("Causal chain", "order.booked");
        open(shop, "#events?type=" + URLEncoder.encode(markup, UTF_8));
        browser.sees("Found");
        browser.click("Open");
        browser.sees("\"id\": 9007199254740993", "\"price\": 1.10");
        browser.click("Close");
        browser.driver.manage().window().setSize(new Dimension(500, 800));

        for (String page : PAGES) {
            browser.click(page);
            soon().ignoreExceptions()
                    .until(() -> browser.driver.findElement(By.tagName("h1")).getText(), page::equals);
            assertThat(browser.driver.findElements(By.cssSelector("img, b"))).isEmpty();
            assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                    .as(page + " fits")
                    .isEqualTo(true);
        }
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void worksFromTheKeyboardAndSaysWhenTheApplicationHasGone() {
        Shop shop = shops.start(List.of(Shops.Mailer.class, AnotherModule.class), WRITABLE);
        open(shop, "/");
        browser.sees("Instances", "running");

        browser.driver.findElement(By.xpath("//button[.='Pause']")).sendKeys(Keys.ENTER);
        browser.sees("Resume");
        browser.driver.findElement(By.linkText("Greeting")).sendKeys(Keys.ENTER);
        browser.sees("Hello, ******");
        assertThat(browser.driver.switchTo().activeElement().getTagName()).isEqualTo("main");
        shop.context().close();

        browser.sees("The application doesn't answer. What you see may be out of date.");
    }

    @ParameterizedTest
    @CsvSource({
        "servlet,  server.servlet.context-path=/shop, /shop, false",
        "servlet,  server.servlet.context-path=/shop, /shop, true",
        "servlet,  management.server.base-path=/ops,  /ops,  false",
        "reactive, spring.webflux.base-path=/shop,    /shop, false",
        "reactive, management.server.base-path=/ops,  /ops,  false"
    })
    @ExtendWith(OutputCaptureExtension.class)
    void replaysBehindSpringSecurityUnderAnyPathAndPort(
            String stack, String setting, String prefix, boolean cookieTokens, CapturedOutput log) {
        List<String> settings = new ArrayList<>(List.of(
                "spring.main.web-application-type=" + stack,
                setting,
                "spring.autoconfigure.exclude=",
                WRITABLE,
                "spring.security.user.name=operator",
                "spring.security.user.password=pw",
                "spring.security.user.roles=OPS",
                "management.endpoint.eda.show-values=when-authorized",
                "management.endpoint.eda.roles=OPS"));
        if (setting.startsWith("management")) {
            settings.addAll(List.of("management.server.port=0", "management.server.address=127.0.0.1"));
        }
        Shop shop = withDeadLetters(
                shops.start(
                        cookieTokens
                                ? List.of(Shops.Mailer.class, SinglePageSecurity.class)
                                : List.of(Shops.Mailer.class),
                        settings.toArray(String[]::new)),
                "a reason");
        shops.doings.mailFails = order -> false;
        String console = prefix + "/actuator/eda/console";
        browser.driver.get(shop.url(console));
        browser.driver.findElement(By.name("username")).sendKeys("operator");
        browser.driver.findElement(By.name("password")).sendKeys("pw", Keys.ENTER);

        browser.click("Dead letters");
        browser.sees("No mail for a reason");
        browser.click("Replay all");
        browser.click("Replay");

        browser.sees("3 of 3");
        assertThat(log).contains("operator asked to replay dead letters with listener mailer");
        assertThat(browser.driver.executeAsyncScript(
                        "fetch('console').then(page => arguments[0](page.headers.get('Content-Security-Policy')))"))
                .asString()
                .contains("default-src 'none'", "frame-ancestors 'none'");
        assertThat(
                        browser.driver.executeAsyncScript(
                                "fetch('dead-letters/replay', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{}'}).then(answer => arguments[0](answer.status))"))
                .isEqualTo(403L);
    }

    private Shop withDeadLetters(Shop shop, String note) {
        shops.doings.mailFails = order -> true;
        Stream.of("a", "b", "c").forEach(customer -> shop.place(customer, note, 1, 2));
        shop.bus().settle();
        return shop;
    }

    private static void open(Shop shop, String page) {
        browser.driver.get(shop.url("/actuator/eda/console" + page));
    }
}
