package dev.eda.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.autoconfigure.EdaProperties;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestContextManager;

class NamespaceTests {

    private static String namespaceOf(Class<?> test) {
        return new TestContextManager(test)
                .getTestContext()
                .getApplicationContext()
                .getBean(EdaProperties.class)
                .namespace();
    }

    @Test
    void differsBetweenCachedContexts() {
        assertThat(namespaceOf(TestBusTests.class))
                .startsWith("test-")
                .isEqualTo(namespaceOf(CleanUpTests.class))
                .isNotEqualTo(namespaceOf(PublishedEventsTests.class));
    }

    @SpringBootTest(properties = "eda.namespace=shared")
    static class Inline {}

    @SpringBootTest
    static class Dynamic {
        @DynamicPropertySource
        static void properties(DynamicPropertyRegistry registry) {
            registry.add("eda.namespace", () -> "shared");
        }
    }

    @Test
    void isWhatATestNamesItself() {
        assertThat(namespaceOf(Inline.class)).isEqualTo("shared");
        assertThat(namespaceOf(Dynamic.class)).isEqualTo("shared");
    }
}
