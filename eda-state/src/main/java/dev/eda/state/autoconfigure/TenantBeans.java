package dev.eda.state.autoconfigure;

import dev.eda.EdaConfigurationException;
import dev.eda.spi.Tenants;
import dev.eda.state.StateRepository;
import dev.eda.state.view.TenantRepository;
import java.lang.reflect.Modifier;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Tells the repositories and message stores that the application has made itself, and declared as beans, about its tenants. */
record TenantBeans(ConfigurableListableBeanFactory beans) implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Tenants.Aware store) {
            store.setTenants(beans.getBean(Tenants.class));
        }
        if (!(bean instanceof StateRepository<?> repository) || !isBuiltIn(repository)) {
            return bean;
        }
        Tenants tenants = beans.getBean(Tenants.class);
        if (tenants.isDeclared()
                && beans.containsBeanDefinition(name)
                && bean.getClass()
                        .equals(beans.getMergedBeanDefinition(name)
                                .getResolvableType()
                                .resolve())) {
            throw new EdaConfigurationException(
                    "The bean '" + name + "' is declared as a "
                            + bean.getClass().getSimpleName() + ", which can't keep tenants apart.",
                    "Declare and inject it as a StateRepository.");
        }
        return TenantRepository.of(repository, tenants);
    }

    /** By package, since the off-heap class needs an optional library. */
    private static boolean isBuiltIn(StateRepository<?> repository) {
        return Modifier.isPublic(repository.getClass().getModifiers())
                && repository.getClass().getPackageName().equals(StateRepository.class.getPackageName());
    }
}
