package dev.eda.samples.shop;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

interface OrderRepository extends JpaRepository<PurchaseOrder, Long> {

    List<PurchaseOrder> findTop100ByStatusOrderById(PurchaseOrder.Status status);
}
