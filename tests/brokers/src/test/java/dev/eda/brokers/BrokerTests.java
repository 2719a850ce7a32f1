package dev.eda.brokers;

import dev.eda.testbed.BrokerServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What every broker does beyond the conformance suite. */
abstract class BrokerTests implements GroupScenarios, OperationScenarios, OutageScenarios, WireScenarios {

    @RegisterExtension
    final Site site = new Site();

    private final String provider;

    BrokerTests(String provider) {
        this.provider = provider;
    }

    /** Here, no assertion on an exception can catch the skip. */
    @BeforeEach
    void skipWithoutTheBroker() {
        server();
    }

    @Override
    public Site site() {
        return site;
    }

    @Override
    public BrokerServer server() {
        return BrokerServer.shared(provider);
    }

    @Override
    public BrokerServer privateServer() {
        return site.keep(BrokerServer.start(provider));
    }
}
