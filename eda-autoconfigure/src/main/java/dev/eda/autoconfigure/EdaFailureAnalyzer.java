package dev.eda.autoconfigure;

import dev.eda.EdaConfigurationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a configuration mistake as its description and remedy, in place of a stack trace. */
final class EdaFailureAnalyzer extends AbstractFailureAnalyzer<EdaConfigurationException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, EdaConfigurationException cause) {
        return new FailureAnalysis(cause.problem(), cause.remedy(), cause);
    }
}
