package dev.eda.samples.shop;

import org.springframework.data.jpa.repository.JpaRepository;

interface ShipmentRepository extends JpaRepository<Shipment, Long> {

    long countByOrderId(long orderId);
}
