package dev.eda.benchmarks.workload;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.function.Consumer;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.orm.jpa.SharedEntityManagerCreator;

/** The business row under JPA. */
@Entity(name = "orders")
public class OrderEntity {

    @Id
    long id;

    String customer = "";

    static Consumer<OrderPlaced> writer(BeanFactory beans) {
        EntityManager entities =
                SharedEntityManagerCreator.createSharedEntityManager(beans.getBean(EntityManagerFactory.class));
        return event -> {
            OrderEntity order = new OrderEntity();
            order.id = event.id();
            order.customer = event.customer();
            entities.persist(order);
        };
    }
}
