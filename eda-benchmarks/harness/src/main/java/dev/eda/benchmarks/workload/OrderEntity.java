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

    int shipments;

    static Consumer<OrderPlaced> writer(BeanFactory beans) {
        EntityManager entities = entities(beans);
        return event -> {
            OrderEntity order = new OrderEntity();
            order.id = event.id();
            order.customer = event.customer();
            entities.persist(order);
        };
    }

    static Shipments.Writer updater(BeanFactory beans) {
        EntityManager entities = entities(beans);
        return (id, customer) -> entities.find(OrderEntity.class, id).shipments++;
    }

    private static EntityManager entities(BeanFactory beans) {
        return SharedEntityManagerCreator.createSharedEntityManager(beans.getBean(EntityManagerFactory.class));
    }
}
