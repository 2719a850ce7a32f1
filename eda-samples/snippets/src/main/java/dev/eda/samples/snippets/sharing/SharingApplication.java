package dev.eda.samples.snippets.sharing;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class SharingApplication {}
