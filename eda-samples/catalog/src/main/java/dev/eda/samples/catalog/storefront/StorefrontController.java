package dev.eda.samples.catalog.storefront;

import dev.eda.state.StateView;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Answers from memory, whether or not the other application is running. */
@RestController
record StorefrontController(StateView<Product> products) {

    @GetMapping("/products/{id}")
    ResponseEntity<Product> product(@PathVariable String id) {
        return ResponseEntity.of(products.find(id));
    }
}
