package dev.eda.samples.shop;

import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface StockRepository extends JpaRepository<StockItem, String> {

    /** Returns 0 if too few are left. One statement, because different orders are handled at the same time. */
    @Modifying
    @Query("update StockItem set available = available - :quantity where sku = :sku and available >= :quantity")
    int take(String sku, int quantity);
}
