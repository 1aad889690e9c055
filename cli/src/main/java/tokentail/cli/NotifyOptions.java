package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tokentail.cli.config.ConfigFile;
import tokentail.cli.config.OptionValues;
import tokentail.cli.config.ReceiverEntry;
import tokentail.exporter.notify.Receiver;

/** Where messages about incidents go. */
final class NotifyOptions {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = "--notify",
      paramLabel = "URL",
      description = "Send a message there when a critical incident opens, and when it ends.")
  List<String> urls = new ArrayList<>();

  @Option(
      names = "--notify-format",
      paramLabel = "FORMAT",
      description = "webhook, slack, ntfy or pagerduty. Default: by the URL's host, else webhook.")
  @Nullable String format;

  @Option(
      names = "--page-url",
      paramLabel = "URL",
      description =
          "Where a browser finds the live page, for the link in a message. Default: from --listen.")
  @Nullable String pageUrl;

  /** Those of the config file, and then those of the command line. */
  List<Receiver> receivers() {
    CommandSpec spec = requireNonNull(command);
    List<ReceiverEntry> entries =
        new ArrayList<>(Defaults.configOf(spec).map(ConfigFile::receivers).orElse(List.of()));
    urls.forEach(url -> entries.add(ReceiverEntry.of(url, format)));
    try {
      Optional.ofNullable(pageUrl).ifPresent(OptionValues::httpUrl);
      return ReceiverEntry.receivers(entries);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()));
    }
  }

  String pageUrl(InetSocketAddress listen, int port) {
    if (pageUrl != null) {
      return OptionValues.httpUrl(pageUrl).toASCIIString();
    }

    return Web.url(
            Web.isWildcard(listen) ? SourceOptions.machineName() : listen.getHostString(), port)
        + "/";
  }
}
