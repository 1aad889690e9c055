package tokentail.ingest.publish;

/** Kafka will not store some record of a transaction, so none of it was committed. */
final class Refusal extends Exception {
  Refusal(String explanation) {
    super(explanation);
  }

  /** One line with the cause and the cure. */
  String explanation() {
    return String.valueOf(getMessage());
  }
}
