package tokentail.exporter.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Map;
import java.util.stream.Collectors;
import tokentail.exporter.labels.Labels;

/**
 * What tells a server from all others.
 *
 * @param id what a page puts in its address to name it, such as {@code host=gpu-7&server=chat}
 * @param labels those that the user gave to its source
 */
public record ServerName(String id, String host, String server, Map<String, String> labels) {
  public static ServerName of(Labels source) {
    String id =
        source.names().stream()
            .map(name -> name + "=" + URLEncoder.encode(source.getOrEmpty(name), UTF_8))
            .collect(Collectors.joining("&"));
    return new ServerName(
        id, source.getOrEmpty("host"), source.getOrEmpty("server"), source.ofSource());
  }
}
