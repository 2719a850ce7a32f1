package dev.eda.actuator.endpoint;

import dev.eda.EdaOperations;
import dev.eda.Job;
import dev.eda.actuator.observe.Sampler;
import dev.eda.operate.Audit;
import dev.eda.operate.Refused;
import dev.eda.spi.Tenants;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Background jobs: this instance's, and those that the application's other instances have reported. */
record JobsResource(EdaOperations operations, Sampler sampler, Tenants tenants) implements EdaResource {

    static Job.Status started(Job job, Sampler sampler) {
        sampler.refresh();
        var unused = job.completion().thenRun(sampler::refresh);
        return job.status();
    }

    @Override
    public String name() {
        return "jobs";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        return request.is()
                ? all(request).toList()
                : all(request).filter(job -> request.is(job.id())).findFirst().orElse(null);
    }

    private Stream<Job.Status> all(EdaRequest request) {
        return Stream.concat(
                        operations.jobs().stream().map(Job::status),
                        sampler.latest().others().flatMap(report -> report.jobs().stream()))
                .filter(job -> isVisible(job, request));
    }

    /** Inside a tenant, a user has only the jobs that they have asked for there. */
    private boolean isVisible(Job.Status job, EdaRequest request) {
        return tenants.entered() == null || job.who().equals(request.who());
    }

    @Override
    public @Nullable Object write(EdaRequest request) {
        Job job = request.is("cancel")
                ? find(request.required("id"))
                        .filter(found -> isVisible(found.status(), request))
                        .orElse(null)
                : null;
        if (job == null) {
            if (request.is("cancel")
                    && all(request).anyMatch(other -> other.id().equals(request.text("id")))) {
                throw new Refused("The job runs on another instance, and only that one can cancel it.");
            }
            return null;
        }
        Audit.asked(request.who(), "cancel the job to " + job.status().description());
        job.cancel();
        return job.status();
    }

    private Optional<Job> find(String id) {
        return operations.jobs().stream()
                .filter(job -> job.status().id().equals(id))
                .findFirst();
    }
}
