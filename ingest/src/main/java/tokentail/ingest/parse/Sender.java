package tokentail.ingest.parse;

/**
 * Who wrote a shipped line, and when.
 *
 * @param server the pod, container, unit or file; empty if the envelope names none
 * @param node the machine; empty if the envelope names none
 * @param timeMillis {@link tokentail.ingest.parse.text.Dates#NONE} if the envelope has no time
 */
public record Sender(String server, String node, long timeMillis) {}
