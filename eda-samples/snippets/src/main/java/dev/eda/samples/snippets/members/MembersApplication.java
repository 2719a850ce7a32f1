package dev.eda.samples.snippets.members;

import dev.eda.jpa.EnablePersistentDomainEvents;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
@EnablePersistentDomainEvents
class MembersApplication {}
