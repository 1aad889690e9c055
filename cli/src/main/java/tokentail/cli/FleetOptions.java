package tokentail.cli;

import java.net.InetSocketAddress;
import picocli.CommandLine.Option;

/** How a fleet is judged, and where it is served. */
final class FleetOptions extends JudgingOptions {
  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where metrics and the live page are served. Default: 127.0.0.1:9477.")
  InetSocketAddress listen = Values.address("127.0.0.1:9477");
}
