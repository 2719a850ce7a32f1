package dev.eda.protobuf;

import dev.eda.codec.GeneratedClasses;
import dev.eda.registry.RegistryFormat;
import dev.eda.registry.SchemaRegistry;
import dev.eda.transport.BodyFormat;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

/** Offers the format {@code protobuf}, and lets payloads be its generated classes. */
@AutoConfiguration
public final class EdaProtobufAutoConfiguration {

    @Bean
    BodyFormat.Factory edaProtobufFormat(SchemaRegistry registry) {
        return RegistryFormat.factory(new ProtobufLanguage(), registry);
    }

    @Bean
    GeneratedClasses.Source edaProtobufClasses() {
        return ProtobufClasses::new;
    }
}
