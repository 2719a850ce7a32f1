package dev.eda.actuator.endpoint;

import dev.eda.EdaOperations;
import dev.eda.Job;
import dev.eda.actuator.observe.Sampler;
import dev.eda.operate.Audit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** This instance's background jobs. */
record JobsResource(EdaOperations operations) implements EdaResource {

    static Job.Status started(Job job, Sampler sampler) {
        var unused = job.completion().thenRun(sampler::refresh);
        return job.status();
    }

    @Override
    public String name() {
        return "jobs";
    }

    @Override
    public @Nullable Object read(EdaRequest request) {
        if (request.is()) {
            return operations.jobs().stream().map(Job::status).toList();
        }
        return request.path().size() == 1
                ? find(request.path().get(0)).map(Job::status).orElse(null)
                : null;
    }

    @Override
    public @Nullable Object write(EdaRequest request) {
        Job job = request.is("cancel") ? find(request.required("id")).orElse(null) : null;
        if (job == null) {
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
