package dev.eda.codec;

import java.lang.reflect.Modifier;
import org.springframework.objenesis.SpringObjenesis;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.ValueInstantiators;

/**
 * Creates an object without its constructor where Jackson can use none, as with {@code OrderPlaced(Order order)}.
 * Jackson then sets the fields.
 */
final class FieldInstantiators extends ValueInstantiators.Base {

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    @Override
    public ValueInstantiator modifyValueInstantiator(
            DeserializationConfig config, BeanDescription.Supplier description, ValueInstantiator usual) {
        Class<?> type = description.getBeanClass();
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
