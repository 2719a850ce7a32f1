package dev.eda.privacy;

/** A key that hasn't been destroyed. It is no record, so that nothing prints it. */
final class SubjectKey {

    final String id;
    final String subject;
    final byte[] secret;

    SubjectKey(String id, String subject, byte[] secret) {
        this.id = id;
        this.subject = subject;
        this.secret = secret;
    }
}
