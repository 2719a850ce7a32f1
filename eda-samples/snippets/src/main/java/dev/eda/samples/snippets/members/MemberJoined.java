package dev.eda.samples.snippets.members;

record MemberJoined(String email) {}
