package tokentail.cli;

import java.net.InetSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.exporter.http.WebServer;

/** Tells the user where a command listens. */
final class Web {
  private static final Logger LOG = LoggerFactory.getLogger(Web.class);

  private Web() {}

  static String url(String host, int port) {
    return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  static void announce(InetSocketAddress asked, WebServer server, boolean statusPage) {
    String url = url(asked.getHostString(), server.port());
    LOG.info("Metrics: {}/metrics{}", url, statusPage ? ", status page " + url + "/" : "");
  }
}
