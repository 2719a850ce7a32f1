package dev.eda.samples.formats;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class FormatsApplication {

    public static void main(String[] args) {
        SpringApplication.run(FormatsApplication.class, args);
    }
}
