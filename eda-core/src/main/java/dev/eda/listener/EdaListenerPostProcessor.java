package dev.eda.listener;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.spi.Subscriber;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationCollectors;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;

/**
 * Registers the {@link EdaListener} methods of every bean, once the singletons exist. Lazy and scoped beans are
 * found by their declared type and left uncreated; a bean whose declared type hides its listeners is registered when
 * it is created. A lazy singleton that is declared as an abstract type with listeners is created at the start.
 */
public final class EdaListenerPostProcessor implements BeanPostProcessor, BeanFactoryAware, SmartInitializingSingleton {

    private final ListenerRegistry registry;
    private final Map<Class<?>, Map<Method, Set<EdaListener>>> methodsByClass = new ConcurrentHashMap<>();

    /** The class from which each bean's listeners were read. */
    private final Map<String, Class<?>> registered = new ConcurrentHashMap<>();

    /** The classes of the beans with listeners that have been created, by name. */
    private final Map<String, Class<?>> created = new ConcurrentHashMap<>();

    private @Nullable ConfigurableListableBeanFactory beans;
    private List<ListenerHost> hosts = List.of();
    private volatile @Nullable MethodListeners factory;

    public EdaListenerPostProcessor(ListenerRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void setBeanFactory(BeanFactory beanFactory) {
        beans = (ConfigurableListableBeanFactory) beanFactory;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        Class<?> type = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
        if (!methodsOf(type).isEmpty() && beans().containsBean(beanName)) {
            String name = bean instanceof FactoryBean ? BeanFactory.FACTORY_BEAN_PREFIX + beanName : beanName;
            created.put(name, type);
            if (factory != null) {
                register(name, type);
            }
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        hosts = beans().getBeanProvider(ListenerHost.class).orderedStream().toList();
        factory = new MethodListeners(beans(), registry::group);
        for (String name : beans().getBeanNamesForType(Object.class)) {
            Class<?> type = typeOf(name);
            if (type != null) {
                register(name, type);
            }
        }
        // The names above stand for what a FactoryBean makes, and leave out the factory itself.
        new TreeMap<>(created).forEach(this::register);
    }

    private @Nullable Class<?> typeOf(String name) {
        Class<?> type = created.get(name);
        if (type == null) {
            type = AutoProxyUtils.determineTargetClass(beans(), name);
            if (type != null
                    && Modifier.isAbstract(type.getModifiers())
                    && !methodsOf(type).isEmpty()
                    && beans().isSingleton(name)) {
                // Only the implementation says whether the listeners are transactional, and whether there are more.
                type = AopProxyUtils.ultimateTargetClass(beans().getBean(name));
            }
        }
        // A scoped proxy's listeners are found through its target.
        return type == null || ScopedObject.class.isAssignableFrom(type) ? null : ClassUtils.getUserClass(type);
    }

    private void register(String name, Class<?> type) {
        Map<Method, Set<EdaListener>> methods = methodsOf(type);
        String beanName = ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name;
        if (methods.isEmpty()) {
            return;
        }
        Class<?> declared = registered.putIfAbsent(beanName, type);
        if (declared == null) {
            try {
                Subscriber subscriber =
                        registry.configure(requireNonNull(factory).subscriber(beanName, type, methods));
                if (hosts.stream().noneMatch(host -> host.adopts(type, subscriber))) {
                    registry.register(subscriber);
                } else {
                    registry.registerHosted(subscriber);
                }
            } catch (RuntimeException e) {
                // Otherwise the next attempt to create a lazy bean would succeed, without its listeners.
                registered.remove(beanName);
                throw e;
            }
        } else if (methods.size() > methodsOf(declared).size()) {
            throw new EdaConfigurationException(
                    "The bean '" + beanName + "' is a " + type.getName()
                            + ", which has listeners that its declared type " + declared.getName() + " lacks.",
                    "Declare the bean with its own class.");
        }
    }

    private Map<Method, Set<EdaListener>> methodsOf(Class<?> type) {
        return methodsByClass.computeIfAbsent(type, EdaListenerPostProcessor::findMethods);
    }

    private static Map<Method, Set<EdaListener>> findMethods(Class<?> type) {
        // Reading the methods of every framework class would slow the start, and can fail on optional types.
        if (!AnnotationUtils.isCandidateClass(type, EdaListener.class)
                || (type.getName().startsWith("org.springframework.")
                        && !AnnotatedElementUtils.isAnnotated(type, Component.class))) {
            return Map.of();
        }
        return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<Set<EdaListener>>) method -> {
            // An override's own annotations replace those that it would inherit.
            Set<EdaListener> found =
                    MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream(
                                    EdaListener.class)
                            .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
                            .collect(MergedAnnotationCollectors.toAnnotationSet());
            return found.isEmpty() ? null : found;
        });
    }

    private ConfigurableListableBeanFactory beans() {
        return requireNonNull(beans, "beanFactory");
    }
}
