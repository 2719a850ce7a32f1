package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.eda.EdaConfigurationException;
import dev.eda.privacy.EncryptedValue;
import dev.eda.privacy.EncryptedValue.Empty;
import dev.eda.privacy.Encryption;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Has Jackson write each personal property as an {@link EncryptedValue}. Other properties, and other classes, stay as they are. */
final class EncryptingWriters extends ValueSerializerModifier {

    private static final long serialVersionUID = 1;

    /** The attribute that holds the subject while a personal value is written, which may have personal properties of its own. */
    private static final Object ENCLOSING_SUBJECT = new Object();

    private final transient Encryption encryption;

    private EncryptingWriters(Encryption encryption) {
        this.encryption = encryption;
    }

    static SimpleModule module(Encryption encryption) {
        return new SimpleModule("eda-personal-data").setSerializerModifier(new EncryptingWriters(encryption));
    }

    /** This comes after every module's {@code changeProperties}, where one could replace these writers. */
    @Override
    public List<BeanPropertyWriter> orderProperties(
            SerializationConfig config, BeanDescription.Supplier description, List<BeanPropertyWriter> writers) {
        Class<?> type = description.getBeanClass();
        Set<String> unmatched = new TreeSet<>(PersonalClasses.propertiesOf(type));
        if (unmatched.isEmpty()) {
            return writers;
        }
        for (BeanPropertyDefinition property : description.get().findProperties()) {
            if (PersonalClasses.propertiesOf(type).contains(property.getInternalName())) {
                writers.replaceAll(writer -> {
                    if (!writer.getName().equals(property.getName()) || writer.isUnwrapping()) {
                        return writer;
                    }
                    unmatched.remove(property.getInternalName());
                    return new Writer(writer, writer.getFullName(), encryption);
                });
            }
        }
        unmatched.removeIf(name -> isLeftOut(ReflectionUtils.findField(type, name)));
        if (!unmatched.isEmpty()) {
            throw new EdaConfigurationException(
                    "The @PersonalData " + unmatched + " of " + type.getName()
                            + " isn't written as a property of its own, so it couldn't be encrypted.",
                    "Give it an accessor of the same name, and no @JsonUnwrapped. Or leave it out with @JsonIgnore.");
        }
        return writers;
    }

    private static boolean isLeftOut(@Nullable Field field) {
        return field != null
                && (Modifier.isTransient(field.getModifiers())
                        || field.isAnnotationPresent(JsonIgnore.class)
                        || Fields.hasIgnoredAccessor(field));
    }

    static boolean isEncrypting(SerializationContext context) {
        return context.getAttribute(ENCLOSING_SUBJECT) != null;
    }

    static void write(EncryptedValue value, JsonGenerator json) {
        json.writeStartObject()
                .writeStringProperty(EncryptedValue.FIELD, value.text())
                .writeEndObject();
    }

    private static final class Writer extends BeanPropertyWriter {

        private static final long serialVersionUID = 1;

        private final transient Encryption encryption;

        Writer(BeanPropertyWriter usual, PropertyName name, Encryption encryption) {
            super(usual, name);
            this.encryption = encryption;
        }

        @Override
        protected BeanPropertyWriter _new(PropertyName name) {
            return new Writer(this, name, encryption);
        }

        @Override
        public void serializeAsProperty(Object bean, JsonGenerator json, SerializationContext context)
                throws Exception {
            if (get(bean) == null) {
                super.serializeAsProperty(bean, json, context);
            } else {
                json.writeName(getSerializedName());
                serializeAsElement(bean, json, context);
            }
        }

        /** The usual writer makes the JSON that is encrypted, so the property's format and serializer still count. */
        @Override
        public void serializeAsElement(Object bean, JsonGenerator json, SerializationContext context) throws Exception {
            if (get(bean) == null) {
                super.serializeAsElement(bean, json, context);
                return;
            }
            encryption.requireFor(bean.getClass());
            Object enclosing = context.getAttribute(ENCLOSING_SUBJECT);
            String subject = subjectOf(bean, json.streamWriteContext(), (String) enclosing);
            ByteArrayOutputStream clear = new ByteArrayOutputStream();
            context.setAttribute(ENCLOSING_SUBJECT, subject);
            try (JsonGenerator inner = context.createGenerator(clear)) {
                super.serializeAsElement(bean, inner, context);
            } finally {
                context.setAttribute(ENCLOSING_SUBJECT, enclosing);
            }
            write(encryption.encrypt(subject, emptyOf(getType()), clear.toByteArray()), json);
        }

        private String subjectOf(Object bean, TokenStreamContext place, @Nullable String enclosing) {
            Object owner = bean;
            for (TokenStreamContext at = place; at != null; owner = at.currentValue(), at = at.getParent()) {
                KeyReader subject = owner == null
                        ? null
                        : PersonalClasses.subjectOf(owner.getClass()).orElse(null);
                if (owner != null && subject != null) {
                    return subject.readSubject(owner);
                }
            }
            Assert.state(
                    enclosing != null,
                    "It is @PersonalData, and neither its object nor one around that has a @DataSubject");
            return enclosing;
        }

        private static Empty emptyOf(JavaType type) {
            if (type.isPrimitive()) {
                return type.hasRawClass(boolean.class)
                        ? Empty.NO
                        : type.hasRawClass(char.class) ? Empty.NUL : Empty.ZERO;
            }
            if (type.hasRawClass(byte[].class) || type.hasRawClass(char[].class)) {
                return Empty.TEXT;
            }
            if (type.isMapLikeType()) {
                return Empty.MAP;
            }
            return type.isArrayType() || type.isCollectionLikeType() ? Empty.LIST : Empty.NULL;
        }
    }
}
