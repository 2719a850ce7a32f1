package dev.eda.samples.billing;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.hibernate.cfg.MultiTenancySettings;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.stereotype.Component;

/** Has Hibernate fill in and filter by each entity's {@code @TenantId}. */
@Component
record HibernateTenants(CurrentTenant tenant)
        implements CurrentTenantIdentifierResolver<String>, HibernatePropertiesCustomizer {

    /** Hibernate always wants one, and no row has the empty name. */
    @Override
    public String resolveCurrentTenantIdentifier() {
        return requireNonNullElse(tenant.current(), "");
    }

    @Override
    public boolean validateExistingCurrentSessions() {
        return true;
    }

    @Override
    public void customize(Map<String, Object> properties) {
        properties.put(MultiTenancySettings.MULTI_TENANT_IDENTIFIER_RESOLVER, this);
    }
}
