package dev.eda.registry;

import dev.eda.codec.GeneratedClasses;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.Version;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleDeserializers;
import tools.jackson.databind.module.SimpleSerializers;

/** The Jackson module for a format's generated classes, which all have one supertype. */
public abstract class JsonMapping<T> extends GeneratedClasses {

    private final Class<T> supertype;

    protected JsonMapping(Class<T> supertype) {
        this.supertype = supertype;
    }

    protected abstract void write(T value, JsonGenerator json) throws IOException;

    /** The value is one of {@link Json}'s. */
    protected abstract Object read(@Nullable Object value, Class<?> type) throws IOException;

    @Override
    public boolean covers(Class<?> type) {
        return supertype.isAssignableFrom(type);
    }

    @Override
    public String getModuleName() {
        return "eda-" + supertype.getName();
    }

    @Override
    public Version version() {
        return Version.unknownVersion();
    }

    @Override
    public void setupModule(SetupContext context) {
        context.addSerializers(new SimpleSerializers().addSerializer(supertype, new ValueSerializer<T>() {
            @Override
            public void serialize(T value, JsonGenerator json, SerializationContext ignored) {
                try {
                    write(value, json);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } catch (Misfit e) {
                    throw e.describe("A " + value.getClass().getName() + " can't be written");
                }
            }
        }));
        context.addDeserializers(new SimpleDeserializers() {
            @Override
            public @Nullable ValueDeserializer<?> findBeanDeserializer(
                    JavaType type, DeserializationConfig config, BeanDescription.Supplier description) {
                return covers(type.getRawClass()) ? deserializerOf(type.getRawClass()) : null;
            }
        });
    }

    private ValueDeserializer<Object> deserializerOf(Class<?> type) {
        return new ValueDeserializer<>() {
            @Override
            public Object deserialize(JsonParser json, DeserializationContext ignored) {
                try {
                    return read(Json.read(json), type);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } catch (Misfit e) {
                    throw e.describe("The payload can't be read as " + type.getName());
                }
            }
        };
    }
}
