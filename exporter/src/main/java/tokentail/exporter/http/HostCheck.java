package tokentail.exporter.http;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps web sites from reading a page on loopback. A site can point its own name at 127.0.0.1, and
 * a browser then lets it read the answers; but the request still bears the site's name.
 *
 * @param allowed further names, in lower case. {@code *} stands for any
 */
record HostCheck(boolean onLoopback, Set<String> allowed) {
  /** A site cannot have a bare address for its name and be served from elsewhere. */
  private static final Pattern OWN =
      Pattern.compile("(?:.+\\.)?localhost\\.?|127(?:\\.\\d+){3}|0\\.0\\.0\\.0|\\[[0:]*1]");

  static HostCheck of(InetSocketAddress address, List<String> names) {
    return new HostCheck(
        address.getAddress().isLoopbackAddress(),
        Stream.concat(names.stream(), Stream.of(address.getHostString()))
            .map(HostCheck::name)
            .collect(Collectors.toSet()));
  }

  /** Browsers always send the header, so a request without one is no site's. */
  boolean admits(@Nullable String header) {
    return !onLoopback
        || header == null
        || allowed.contains("*")
        || allowed.contains(name(header))
        || OWN.matcher(name(header)).matches();
  }

  private static String name(String hostAndPort) {
    return hostAndPort.strip().toLowerCase(Locale.ROOT).replaceFirst(":\\d*$", "");
  }
}
