package tokentail.cli;

import java.net.InetSocketAddress;
import java.util.List;
import picocli.CommandLine.Option;
import tokentail.cli.config.OptionValues;
import tokentail.exporter.http.WebServer;

/** How a fleet is judged, and where it is served. */
final class FleetOptions extends DetectorOptions {
  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where metrics and the live page are served. Default: 127.0.0.1:9477.")
  InetSocketAddress listen = OptionValues.address("127.0.0.1:9477");

  @Option(
      names = "--allowed-hosts",
      paramLabel = "NAMES",
      description = "Host names under which a proxy may ask for the page on loopback, as NAME,...")
  String allowedHosts = "";

  WebServer bind() {
    return WebServer.bind(listen, List.of(allowedHosts.split(",", -1)));
  }
}
