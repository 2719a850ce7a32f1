package dev.eda.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Internal;
import com.google.protobuf.Message;
import dev.eda.registry.JsonMapping;
import dev.eda.registry.Misfit;
import java.io.IOException;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Maps Protobuf's messages to JSON and back. */
final class ProtobufClasses extends JsonMapping<Message> {

    private static final ClassValue<Message> DEFAULTS = new ClassValue<>() {
        @Override
        protected Message computeValue(Class<?> type) {
            return Internal.getDefaultInstance(type.asSubclass(Message.class));
        }
    };

    ProtobufClasses() {
        super(Message.class);
    }

    /** Returns null unless the class is a generated one. */
    static @Nullable Descriptor descriptorOf(Class<?> type) {
        return Message.class.isAssignableFrom(type)
                        && type != DynamicMessage.class
                        && !Modifier.isAbstract(type.getModifiers())
                ? DEFAULTS.get(type).getDescriptorForType()
                : null;
    }

    @Override
    protected void write(Message value, JsonGenerator json) throws IOException {
        MessageJson.write(value, json);
    }

    @Override
    protected Object read(@Nullable Object value, Class<?> type) throws IOException {
        if (descriptorOf(type) == null) {
            throw new Misfit("it isn't a class that protoc has generated. Use one, a record or a Map");
        }
        return MessageBuilder.RESOLVING.build(DEFAULTS.get(type).newBuilderForType(), value);
    }
}
