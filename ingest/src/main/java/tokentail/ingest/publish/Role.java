package tokentail.ingest.publish;

/** The two writers that a host can have at once. A new holder of a role fences the old one. */
enum Role {
  FOLLOW("follow", ""),
  ONCE("once", ":once");

  final String key;
  private final String idSuffix;

  Role(String key, String idSuffix) {
    this.key = key;
    this.idSuffix = idSuffix;
  }

  static Role of(boolean follows) {
    return follows ? FOLLOW : ONCE;
  }

  Role other() {
    return this == FOLLOW ? ONCE : FOLLOW;
  }

  String transactionalId(String topic, String host) {
    return topic + "." + host + idSuffix;
  }
}
