package tokentail.ingest.probe;

/**
 * Where one server is asked.
 *
 * @param host a name, an IPv4 address, or an IPv6 address in brackets
 * @param prefix what stands before each endpoint's path: empty, or such as {@code /llm}
 */
public record ProbeTarget(
    boolean tls, String host, int port, String prefix, Credentials credentials) {
  public ProbeTarget withPrefix(String other) {
    return new ProbeTarget(tls, host, port, other, credentials);
  }

  /** The address as it is shown. A query is left out, since it may hold a key. */
  public String withoutQuery() {
    return toString().split("\\?", 2)[0];
  }

  @Override
  public String toString() {
    return (tls ? "https://" : "http://") + host + ":" + port + prefix;
  }
}
