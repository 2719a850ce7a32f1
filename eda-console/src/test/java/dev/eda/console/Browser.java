package dev.eda.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.testbed.Browsers;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, with a profile of its own. */
final class Browser implements AutoCloseable {

    final ChromeDriver driver;

    Browser() {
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
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1300,900");
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Browsers.chromeDriver().toFile())
                        .build(),
                options);
    }

    /** Pages redraw themselves, so an element may go between being found and being used. */
    void sees(String... texts) {
        Shops.soon()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(
                        () -> assertThat(driver.findElement(By.tagName("body")).getText())
                                .contains(texts));
    }

    /** In the open dialog, if there is one. */
    void click(String label) {
        Shops.soon().ignoreExceptionsInstanceOf(WebDriverException.class).until(() -> {
            String scope = driver.findElements(By.tagName("dialog")).isEmpty() ? "" : "(//dialog)[last()]";
            driver.findElement(By.xpath(
                            scope + "//*[self::a or self::button][starts-with(normalize-space(), '" + label + "')]"))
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

    @Override
    public void close() {
        driver.quit();
    }
}
