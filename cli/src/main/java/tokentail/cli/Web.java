package tokentail.cli;

import java.net.InetSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.text.Urls;
import tokentail.exporter.http.WebServer;

/** Tells the user where a command listens. */
final class Web {
  private static final Logger LOG = LoggerFactory.getLogger(Web.class);

  private Web() {}

  static String url(String host, int port) {
    return "http://" + Urls.host(host) + ":" + port;
  }

  /** Whether it stands for every address of the machine, as 0.0.0.0 does. */
  static boolean isWildcard(InetSocketAddress listen) {
    return listen.getAddress().isAnyLocalAddress();
  }

  static void announce(InetSocketAddress asked, WebServer server, boolean statusPage) {
    String url = url(asked.getHostString(), server.port());
    LOG.info("Metrics: {}/metrics{}", url, statusPage ? ", status page " + url + "/" : "");
  }
}
