package dev.eda.avro;

import dev.eda.codec.GeneratedClasses;
import dev.eda.registry.RegistryFormat;
import dev.eda.registry.SchemaRegistry;
import dev.eda.transport.BodyFormat;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

/** Offers the format {@code avro}, and lets payloads be its generated classes. */
@AutoConfiguration
public final class EdaAvroAutoConfiguration {

    @Bean
    BodyFormat.Factory edaAvroFormat(SchemaRegistry registry) {
        return RegistryFormat.factory(new AvroLanguage(), registry);
    }

    @Bean
    GeneratedClasses.Source edaAvroClasses() {
        return AvroClasses::new;
    }
}
