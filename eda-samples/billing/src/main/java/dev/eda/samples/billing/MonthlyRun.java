package dev.eda.samples.billing;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventScheduler;
import java.time.YearMonth;
import java.time.ZoneId;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Bills each business's customers at the start of its own month. */
@Component
class MonthlyRun implements ApplicationRunner {

    @EdaEvent(type = "month.began", destination = "invoices")
    record MonthBegan(ZoneId zone) {}

    private final BillingProperties properties;
    private final CurrentTenant tenant;
    private final EventScheduler scheduler;
    private final Invoicing invoicing;

    MonthlyRun(BillingProperties properties, CurrentTenant tenant, EventScheduler scheduler, Invoicing invoicing) {
        this.properties = properties;
        this.tenant = tenant;
        this.scheduler = scheduler;
        this.invoicing = invoicing;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        properties.tenants().forEach((name, business) -> {
            try (CurrentTenant.Entered entered = tenant.enter(name)) {
                scheduler.schedule("monthly-run", "@monthly", business.zone(), new MonthBegan(business.zone()));
            }
        });
    }

    @EdaListener
    @Transactional
    void bill(MonthBegan event, EventEnvelope envelope) {
        invoicing.billAll(YearMonth.from(envelope.timestamp().atZone(event.zone())));
    }
}
