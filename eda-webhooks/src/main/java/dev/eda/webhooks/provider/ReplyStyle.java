package dev.eda.webhooks.provider;

/** What a sender is told about a delivery that was accepted, now or before. */
public enum ReplyStyle {
    /** 202 with a JSON body, or 200 for a duplicate. */
    JSON,
    /** The same body, always with 200. */
    OK,
    /** 200 with no body. Slack would show one to the user of a command. */
    EMPTY,
    /** 200 with TwiML that tells Twilio to do nothing. */
    TWIML
}
