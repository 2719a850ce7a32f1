package dev.eda.test;

import dev.eda.workers.EngineClock;
import java.time.Clock;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Has the application's {@code Clock} bean move with {@link TestBus#advance}, and declares one if there is none. A clock
 * of the application's own class is left alone, since it may be injected by that class.
 */
final class TestClock implements BeanFactoryPostProcessor {

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        if (beans.getBeanNamesForType(EngineClock.class, true, false).length != 1) {
            return;
        }
        if (BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Clock.class, true, false).length == 0
                && beans instanceof BeanDefinitionRegistry registry) {
            registry.registerBeanDefinition("edaTestClock", new RootBeanDefinition(Clock.class, Clock::systemUTC));
        }
        beans.addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof Clock clock
                                && Clock.class.equals(clock.getClass().getEnclosingClass())
                        ? beans.getBean(EngineClock.class).shift(clock)
                        : bean;
            }
        });
    }
}
