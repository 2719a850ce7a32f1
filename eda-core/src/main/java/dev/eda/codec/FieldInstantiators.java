package dev.eda.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import org.springframework.core.KotlinDetector;
import org.springframework.objenesis.SpringObjenesis;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.ValueInstantiators;
import tools.jackson.databind.deser.std.StdValueInstantiator;
import tools.jackson.databind.introspect.AnnotatedConstructor;

/**
 * Creates an object without its constructor where Jackson can use none, as with {@code OrderPlaced(Order order)}.
 * Jackson then sets the fields. It also makes the call of a record's constructor cheaper.
 */
final class FieldInstantiators extends ValueInstantiators.Base {

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    @Override
    public ValueInstantiator modifyValueInstantiator(
            DeserializationConfig config, BeanDescription.Supplier description, ValueInstantiator usual) {
        Class<?> type = description.getBeanClass();
        // Kotlin's module insists on Jackson's own instantiator.
        if (type.isRecord()
                && !KotlinDetector.isKotlinType(type)
                && usual.getClass() == StdValueInstantiator.class
                && usual.getWithArgsCreator() instanceof AnnotatedConstructor creator
                && creator.getAnnotated().trySetAccessible()) {
            return new ByReflection((StdValueInstantiator) usual, creator.getAnnotated());
        }
        if (usual.canCreateUsingDefault()
                || usual.canCreateFromObjectWith()
                || usual.canCreateUsingDelegate()
                || !PayloadIntrospector.isPlainClass(type)
                || Modifier.isAbstract(type.getModifiers())
                || !Fields.of(type).stream().allMatch(field -> Fields.isApplicationClass(field.getDeclaringClass()))
                || Iterable.class.isAssignableFrom(type)
                || description.get().findJsonValueAccessor() != null) {
            return usual;
        }
        return new WithoutConstructor(usual);
    }

    /** Jackson adapts a method handle to the arguments on every call, which is a quarter of binding a small record. */
    private static final class ByReflection extends StdValueInstantiator {

        private final Constructor<?> constructor;

        ByReflection(StdValueInstantiator usual, Constructor<?> constructor) {
            super(usual);
            this.constructor = constructor;
        }

        @Override
        public Object createFromObjectWith(DeserializationContext context, Object[] arguments) {
            try {
                return constructor.newInstance(arguments);
            } catch (ReflectiveOperationException | IllegalArgumentException e) {
                Throwable cause = e instanceof InvocationTargetException thrown ? thrown.getTargetException() : e;
                if (cause instanceof Error error) {
                    throw error;
                }
                return context.handleInstantiationProblem(
                        getValueClass(), arguments, rewrapCtorProblem(context, cause));
            }
        }
    }

    private static final class WithoutConstructor extends ValueInstantiator.Delegating {

        WithoutConstructor(ValueInstantiator usual) {
            super(usual);
        }

        @Override
        public ValueInstantiator createContextual(
                DeserializationContext context, BeanDescription.Supplier description) {
            return new WithoutConstructor(delegate().createContextual(context, description));
        }

        @Override
        public boolean canCreateUsingDefault() {
            return true;
        }

        @Override
        public Object createUsingDefault(DeserializationContext context) {
            return OBJENESIS.newInstance(getValueClass());
        }
    }
}
