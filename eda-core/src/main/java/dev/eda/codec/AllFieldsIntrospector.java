package dev.eda.codec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;

/** Ignores the Jackson annotations that hide, mask or shorten a field for the application's clients, so that all state is stored. */
final class AllFieldsIntrospector extends JacksonAnnotationIntrospector {
    @Override
    public boolean hasIgnoreMarker(MapperConfig<?> config, AnnotatedMember member) {
        return member.getMember() instanceof Field field && Fields.isLazyProperty(field);
    }

    @Override
    public JsonIgnoreProperties.Value findPropertyIgnoralByName(MapperConfig<?> config, Annotated annotated) {
        return JsonIgnoreProperties.Value.empty();
    }

    @Override
    public JsonProperty.Access findPropertyAccess(MapperConfig<?> config, Annotated annotated) {
        return JsonProperty.Access.AUTO;
    }

    @Override
    public Boolean isIgnorableType(MapperConfig<?> config, AnnotatedClass annotated) {
        return false;
    }

    @Override
    public JsonIncludeProperties.Value findPropertyInclusionByName(MapperConfig<?> config, Annotated annotated) {
        return JsonIncludeProperties.Value.all();
    }

    @Override
    public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated annotated) {
        return JsonInclude.Value.empty();
    }

    @Override
    public JsonFormat.Value findFormat(MapperConfig<?> config, Annotated annotated) {
        return annotated instanceof AnnotatedClass && Fields.isApplicationClass(annotated.getRawType())
                ? super.findFormat(config, annotated)
                : JsonFormat.Value.empty();
    }

    @Override
    public @Nullable PropertyName findNameForSerialization(MapperConfig<?> config, Annotated annotated) {
        return annotated instanceof AnnotatedMethod ? null : super.findNameForSerialization(config, annotated);
    }

    @Override
    public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
        return isOneWay(config, annotated) ? null : super.findSerializer(config, annotated);
    }

    @Override
    public @Nullable Object findSerializationConverter(MapperConfig<?> config, Annotated annotated) {
        return isOneWay(config, annotated) ? null : super.findSerializationConverter(config, annotated);
    }

    /** Whether a member has no deserializer to undo its serializer. A class is exempt, since it may have a creator that does. */
    private boolean isOneWay(MapperConfig<?> config, Annotated annotated) {
        return annotated instanceof AnnotatedMember
                && findDeserializer(config, annotated) == null
                && findDeserializationConverter(config, annotated) == null;
    }
}
