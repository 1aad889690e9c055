package tokentail.ingest.parse.engine;

/**
 * What keeps a log's servers apart, as one string: the name that their lines give, and their node.
 * Either can be empty. With no node, the key is just the name.
 */
public final class ServerKey {
  /** No name has it. */
  public static final char SEPARATOR = '\n';

  private ServerKey() {}

  public static String of(String name, String node) {
    return node.isEmpty() ? name : name + SEPARATOR + node;
  }

  public static String name(String key) {
    int at = key.indexOf(SEPARATOR);
    return at < 0 ? key : key.substring(0, at);
  }

  public static String node(String key) {
    int at = key.indexOf(SEPARATOR);
    return at < 0 ? "" : key.substring(at + 1);
  }
}
