package dev.eda.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.testbed.Browsers;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, with a profile of its own. All tests share one, and each finds it blank. */
final class Browser implements BeforeEachCallback, AfterEachCallback {

    private static ChromeDriver shared;

    ChromeDriver driver;

    @Override
    public void beforeEach(ExtensionContext context) {
        if (shared == null) {
            shared = launch();
            context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(Browser.class, (AutoCloseable)
                    shared::quit);
        }
        driver = shared;
        resize(1300, 900);
        errors();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (driver != null) {
            driver.manage().deleteAllCookies();
            driver.get("about:blank");
        }
    }

    private static ChromeDriver launch() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Browsers.chromium().toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox");
        }
        return new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Browsers.chromeDriver().toFile())
                        .build(),
                options);
    }

    /** A window can't be made as narrow as a phone. */
    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void open(Shops.Shop shop, String page) {
        driver.get(shop.url("/actuator/eda/console" + page));
    }

    /** Of the page and its dialogs, with single spaces. */
    String text() {
        return text("body");
    }

    String text(String selector) {
        return String.valueOf(driver.executeScript(
                        "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText ?? each.textContent).join(' ')",
                        selector))
                .replaceAll("\\s+", " ");
    }

    void sees(String... texts) {
        seesIn("body", texts);
    }

    void seesIn(String selector, String... texts) {
        Shops.soon().untilAsserted(() -> assertThat(text(selector)).contains(texts));
    }

    void misses(String... texts) {
        Shops.soon().untilAsserted(() -> assertThat(text()).doesNotContain(texts));
    }

    /** Types into a field, of the open dialog if there is one, and sends its form. */
    void submit(String field, String text) {
        Shops.soon().ignoreExceptionsInstanceOf(WebDriverException.class).until(() -> {
            WebElement input = driver.findElement(By.xpath(scope() + "//input[@name='" + field + "']"));
            input.clear();
            input.sendKeys(text, Keys.ENTER);
            return true;
        });
    }

    private String scope() {
        return driver.findElements(By.tagName("dialog")).isEmpty() ? "" : "(//dialog)[last()]";
    }

    /** The button of the table's row that has this text. */
    WebElement buttonOf(String row, String label) {
        return Shops.soon()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .until(
                        () -> driver.findElement(
                                By.xpath("//tr[contains(., '" + row + "')]//button[starts-with(., '" + label + "')]")),
                        Objects::nonNull);
    }

    /** Whether the page is no wider than the window, and no table has to be scrolled sideways. */
    boolean fits() {
        return Boolean.TRUE.equals(
                driver.executeScript(
                        "return [document.documentElement, ...document.querySelectorAll('.scroll:not(.graph)')].every(each => each.scrollWidth <= each.clientWidth)"));
    }

    /** In the open dialog, if there is one. */
    void click(String label) {
        Shops.soon().ignoreExceptionsInstanceOf(WebDriverException.class).until(() -> {
            driver.findElement(By.xpath(
                            scope() + "//*[self::a or self::button][starts-with(normalize-space(), '" + label + "')]"))
                    .click();
            return true;
        });
    }

    List<String> buttons() {
        return driver.findElements(By.tagName("button")).stream()
                .map(WebElement::getText)
                .toList();
    }

    /** Script errors and breaches of the content security policy, since the last call. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }
}
