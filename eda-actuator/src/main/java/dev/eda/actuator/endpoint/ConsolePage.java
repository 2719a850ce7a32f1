package dev.eda.actuator.endpoint;

import org.springframework.core.io.Resource;
import org.springframework.util.Assert;

/**
 * A bean that adds a page to the console. Its data usually comes from an {@code EdaResource} bean.
 *
 * @param id lower-case letters and dashes; the page is at {@code #id}
 * @param script an ES module that exports the component {@code Page}; see docs/operations.md
 */
public record ConsolePage(String id, String title, Resource script) {

    public ConsolePage {
        Assert.isTrue(id.matches("[a-z][a-z-]*"), "A console page's id has only lower-case letters and dashes");
    }
}
