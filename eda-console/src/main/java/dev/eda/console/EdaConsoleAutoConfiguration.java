/** The console, wherever the endpoint is exposed. */
@AutoConfiguration(after = EdaEndpointAutoConfiguration.class)
@ConditionalOnBean(EdaEndpoint.class)
@ImportRuntimeHints(EdaConsoleAutoConfiguration.Hints.class)
public final class EdaConsoleAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "edaConsole")
    EdaResource edaConsole(ObjectProvider<ConsolePage> pages) {
        return new ConsoleResource(pages.orderedStream().toList());
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern("dev/eda/console/*").registerPattern(ConsoleResource.D3);
        }
    }
}
