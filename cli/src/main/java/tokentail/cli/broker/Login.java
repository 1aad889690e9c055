package tokentail.cli.broker;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;

/**
 * The password that keeps a machine's other users off the embedded broker. It lies in the data dir,
 * which only the owner can read.
 */
record Login(String password) {
  private static final String USER = "tokentail";
  private static final String MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule";

  static Login random() {
    byte[] bytes = new byte[24];
    new SecureRandom().nextBytes(bytes);
    return new Login(HexFormat.of().formatHex(bytes));
  }

  Map<String, String> clientProperties() {
    return Map.of(
        "security.protocol",
        "SASL_PLAINTEXT",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        jaas(""));
  }

  /** The same, in the form that {@code kcat -F} reads. */
  String kcatConfig(String address) {
    return """
        bootstrap.servers=%s
        security.protocol=SASL_PLAINTEXT
        sasl.mechanism=PLAIN
        sasl.username=%s
        sasl.password=%s
        """
        .formatted(address, USER, password);
  }

  /**
   * The controller always asks for the password, and the clients' listener unless it is {@code
   * open}.
   */
  Map<String, String> brokerSettings(boolean open) {
    String jaas = jaas(" user_%s=\"%s\"".formatted(USER, password));
    return Map.of(
        "listener.security.protocol.map",
            "CONTROLLER:SASL_PLAINTEXT,PLAINTEXT:" + (open ? "PLAINTEXT" : "SASL_PLAINTEXT"),
        "inter.broker.listener.name", "PLAINTEXT",
        "sasl.enabled.mechanisms", "PLAIN",
        "sasl.mechanism.inter.broker.protocol", "PLAIN",
        "sasl.mechanism.controller.protocol", "PLAIN",
        "listener.name.controller.plain.sasl.jaas.config", jaas,
        "listener.name.plaintext.plain.sasl.jaas.config", jaas);
  }

  private String jaas(String more) {
    return "%s required username=\"%s\" password=\"%s\"%s;".formatted(MODULE, USER, password, more);
  }

  @Override
  public String toString() {
    return "a password";
  }
}
