package dev.eda.listener;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method of a bean, called through the bean's proxy so that its advice runs. */
public final class BeanMethod {

    private record Bound(Object bean, Method method) {}

    private final BeanFactory beans;
    private final String beanName;
    private final Class<?> type;
    private final Method method;
    private final boolean singleton;
    private volatile @Nullable Bound bound;

    private BeanMethod(BeanFactory beans, String beanName, Class<?> type, Method method) {
        this.beans = beans;
        this.beanName = beanName;
        this.type = type;
        this.method = method;
        this.singleton = beans.isSingleton(beanName);
    }

    /** Checks at once that the method can be called, if the bean already exists. */
    public static BeanMethod of(ConfigurableListableBeanFactory beans, String beanName, Class<?> type, Method method) {
        Assert.isTrue(!Modifier.isStatic(method.getModifiers()), "Make it an instance method");
        BeanMethod result = new BeanMethod(beans, beanName, type, method);
        if (beans.containsSingleton(beanName) && !beans.isCurrentlyInCreation(beanName)) {
            result.bind();
        }
        return result;
    }

    /** Calls the method, and throws what it throws. */
    public @Nullable Object invoke(@Nullable Object[] arguments) throws Exception {
        Bound target = bound;
        if (target == null) {
            target = bind();
        }
        try {
            return target.method().invoke(target.bean(), arguments);
        } catch (InvocationTargetException e) {
            throw rethrow(e.getTargetException());
        }
    }

    private Bound bind() {
        Object bean = beans.getBean(beanName);
        Bound found = new Bound(bean, invocable(bean));
        if (singleton) {
            bound = found;
        }
        return found;
    }

    private Method invocable(Object bean) {
        Method invocable = method;
        if (AopUtils.isJdkDynamicProxy(bean)) {
            invocable = ClassUtils.getInterfaceMethodIfPossible(method, type);
            Assert.isTrue(
                    invocable.getDeclaringClass().isInstance(bean),
                    "Its bean is behind a JDK proxy, which has only the methods of its interfaces. Declare the method in"
                            + " an interface, or proxy the class");
        } else if (AopUtils.isCglibProxy(bean)) {
            // Such a method would run on the proxy itself, whose fields are null.
            Assert.isTrue(
                    !Modifier.isPrivate(method.getModifiers()) && !Modifier.isFinal(method.getModifiers()),
                    "Its bean is behind a proxy, which can't pass on private or final methods. Remove that modifier");
            Assert.isTrue(
                    (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                            || method.getDeclaringClass().getPackageName().equals(type.getPackageName()),
                    "Its bean is behind a proxy, which can't pass on another package's package-private method. Make it protected");
        }
        ReflectionUtils.makeAccessible(invocable);
        return invocable;
    }

    /** Returns an exception for the caller to throw, or throws an error itself. */
    static Exception rethrow(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof Exception exception ? exception : new UndeclaredThrowableException(thrown);
    }

    String name() {
        return method.getName();
    }

    @Override
    public String toString() {
        return describe(type, method);
    }

    public static String describe(Class<?> type, Method method) {
        return type.getName() + "." + method.getName()
                + Arrays.stream(method.getParameterTypes())
                        .map(Class::getSimpleName)
                        .collect(Collectors.joining(", ", "(", ")"));
    }

    /** Leaves out the module's name, which Kotlin appends to an internal function's, and which a build may change. */
    public static String defaultId(String beanName, Method method) {
        String name = method.getName();
        int suffix = KotlinDetector.isKotlinType(method.getDeclaringClass()) ? name.indexOf('$') : -1;
        return beanName + "." + (suffix > 0 ? name.substring(0, suffix) : name);
    }
}
