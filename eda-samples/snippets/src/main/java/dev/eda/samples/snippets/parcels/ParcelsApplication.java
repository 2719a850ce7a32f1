package dev.eda.samples.snippets.parcels;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class ParcelsApplication {}
