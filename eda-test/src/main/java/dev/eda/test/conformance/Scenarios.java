package dev.eda.test.conformance;

/** What each group of scenarios gets from {@link ProviderConformance}. */
interface Scenarios {

    /** The test's application, which starts on first use. */
    Rig rig();

    boolean has(Capability capability);
}
