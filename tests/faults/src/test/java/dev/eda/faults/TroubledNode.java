package dev.eda.faults;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** An application whose one listener does what each event says. With {@code --role=hang}, it never commits a "hang". */
@EnableAutoConfiguration
@Import(TroubledNode.Worker.class)
class TroubledNode {

    @EdaEvent(type = "job", destination = "jobs")
    record Job(@EventKey String key, String order, String ballast) {}

    public static void main(String[] args) {
        start(args);
        LogFactory.getLog(TroubledNode.class).warn(Node.READY);
    }

    static ConfigurableApplicationContext start(String... args) {
        return new SpringApplicationBuilder(TroubledNode.class)
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.application.name=troubled", "eda.provider=database", "eda.retries=0")
                .run(args);
    }

    static class Worker {

        private final JdbcTemplate jdbc;
        private final String role;

        Worker(JdbcTemplate jdbc, @Value("${role:}") String role) {
            this.jdbc = jdbc;
            this.role = role;
        }

        @Transactional
        @EdaListener(id = "work")
        void work(Job job) throws InterruptedException {
            jdbc.update(
                    "insert into done (k, size) values (?, ?)",
                    job.key(),
                    job.ballast().length());
            if (job.order().equals("exit")) {
                Runtime.getRuntime().halt(3);
            } else if (job.order().equals("dawdle")) {
                jdbc.execute("select pg_sleep(0.5)");
            } else if (job.order().equals("hang") && role.equals("hang")) {
                LogFactory.getLog(TroubledNode.class).warn("Hanging on " + job.key());
                new CountDownLatch(1).await();
            }
        }
    }
}
