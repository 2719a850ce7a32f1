package dev.eda.test;

import dev.eda.engine.Engine;
import java.util.function.BiConsumer;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Keeps one test's events, retries, dead letters and time from the next. */
final class EdaTestExecutionListener extends AbstractTestExecutionListener {

    /** Outside the test's transaction, and inside the marking of a dirty context. */
    @Override
    public int getOrder() {
        return 3_500;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            test.getApplicationContext().getBeanProvider(PublishedEvents.class).ifUnique(PublishedEvents::clear);
        }
        withBus(test, TestBus::begin);
    }

    @Override
    public void afterTestMethod(TestContext test) {
        withBus(test, TestBus::reset);
    }

    private static void withBus(TestContext test, BiConsumer<TestBus, Leftovers> action) {
        if (test.hasApplicationContext()
                && test.getApplicationContext().getBeanNamesForType(Engine.class).length == 1) {
            ApplicationContext context = test.getApplicationContext();
            context.getBeanProvider(Leftovers.class)
                    .ifUnique(leftovers -> action.accept(TestBus.of(context), leftovers));
        }
    }
}
