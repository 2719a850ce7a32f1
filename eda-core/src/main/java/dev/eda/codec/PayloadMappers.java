package dev.eda.codec;

import java.util.LinkedHashSet;
import java.util.Set;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/**
 * Adapts the application's Jackson settings to payloads. An HTTP response only has to be written, but a payload has to
 * come back as it was, and others may have written it.
 */
public final class PayloadMappers {

    private PayloadMappers() {}

    public static JsonMapper adapt(JsonMapper applicationMapper, JacksonModule... more) {
        JsonMapper.Builder builder = applicationMapper.rebuild();
        if (applicationMapper.registeredModules().stream().anyMatch(PayloadModule.class::isInstance)) {
            return more.length == 0
                    ? applicationMapper
                    : builder.addModules(more).build();
        }
        return builder.annotationIntrospector(
                        new PayloadIntrospector(builder.annotationIntrospector(), applicationMapper))
                .changeDefaultPropertyInclusion(PayloadIntrospector::omittingOnlyNulls)
                // Jackson writes a final field that no constructor takes, and would read back its initial value.
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                // A time keeps its offset and its zone.
                .disable(
                        DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                        DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                // PHP writes an empty map as [], at any depth.
                .withCoercionConfig(
                        LogicalType.Map, map -> map.setCoercion(CoercionInputShape.EmptyArray, CoercionAction.AsEmpty))
                .addModule(new PayloadModule())
                .addModules(more)
                .build();
    }

    private static final class PayloadModule extends SimpleModule {

        PayloadModule() {
            super("eda-payloads");
            addAbstractTypeMapping(Set.class, LinkedHashSet.class);
        }

        @Override
        public void setupModule(SetupContext context) {
            super.setupModule(context);
            context.addValueInstantiators(new FieldInstantiators())
                    .addDeserializerModifier(new SkipUnknownFields())
                    .addDeserializerModifier(new KnownFieldRequirement());
        }
    }

    /**
     * Listeners often take a few fields of a large payload. Jackson would copy all the others, in case the constructor
     * returned a subclass that wants them, and then ignore them. That doubles the time, and a record has no subclass.
     */
    private static final class SkipUnknownFields extends ValueDeserializerModifier {

        @Override
        public BeanDeserializerBuilder updateBuilder(
                DeserializationConfig config, BeanDescription.Supplier description, BeanDeserializerBuilder builder) {
            if (description.getBeanClass().isRecord()
                    && !config.isEnabled(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    && config.getProblemHandlers() == null) {
                builder.setIgnoreUnknownProperties(true);
            }
            return builder;
        }
    }
}
