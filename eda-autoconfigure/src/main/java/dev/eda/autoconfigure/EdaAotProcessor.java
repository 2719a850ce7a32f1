package dev.eda.autoconfigure;

import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.context.aot.ReflectiveProcessorAotContributionBuilder;

/** Hints for what no bean mentions: events that are only published, the envelope in conditions, named settings. */
final class EdaAotProcessor implements BeanFactoryInitializationAotProcessor {

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        String[] packages = AutoConfigurationPackages.has(beans)
                ? AutoConfigurationPackages.get(beans).toArray(String[]::new)
                : new String[0];
        BeanFactoryInitializationAotContribution events = new ReflectiveProcessorAotContributionBuilder()
                .scan(beans.getBeanClassLoader(), packages)
                .build();
        return (generation, code) -> {
            if (events != null) {
                events.applyTo(generation, code);
            }
            RuntimeHints hints = generation.getRuntimeHints();
            hints.reflection().registerType(EventEnvelope.class, MemberCategory.INVOKE_PUBLIC_METHODS);
            hints.reflection().registerType(MessageKey.class, MemberCategory.INVOKE_PUBLIC_METHODS);
            BindableRuntimeHintsRegistrar.forTypes(
                            EdaProperties.ListenerProperties.class, EdaProperties.DestinationProperties.class)
                    .registerHints(hints);
        };
    }
}
