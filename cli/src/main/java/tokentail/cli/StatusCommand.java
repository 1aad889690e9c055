package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import tokentail.cli.config.OptionValues;
import tokentail.events.Failure;
import tokentail.events.WebRequests;
import tokentail.events.text.Urls;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.StatusText;

@Command(
    name = "status",
    description =
        "Show the live page of a running tokentail in the terminal. Exit with 3 if a critical incident is open.")
final class StatusCommand implements Callable<Integer> {
  private static final Duration REFRESH = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  enum Form {
    TEXT,
    JSON
  }

  @Parameters(
      arity = "0..1",
      paramLabel = "URL",
      description = "Where it listens. Default: its usual address, or the config file's.")
  @Nullable String url;

  @Option(names = "--listen", hidden = true)
  InetSocketAddress listen = new FleetOptions().listen;

  @Option(names = "--watch", description = "Keep it current, until Ctrl-C.")
  boolean watch;

  @Option(names = "--format", paramLabel = "FORMAT", description = "text or json. Default: text.")
  Form format = Form.TEXT;

  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  @SuppressWarnings("SystemConsoleNull") // Then the screen is cleared in a pipe too.
  public Integer call() throws IOException, InterruptedException {
    HttpClient http = WebRequests.client().build();
    URI address = address();
    if (!watch) {
      JsonNode status = ask(http, address);
      print(written(status));
      return status.path("critical").asInt() > 0
          ? Main.FOUND
          : status.path("ready").asBoolean() ? 0 : Main.FAILED;
    }
    CountDownLatch stopped = new CountDownLatch(1);
    Shutdown.onSignal(stopped::countDown);
    String before = format == Form.JSON ? "" : System.console() == null ? "\n" : CLEAR_SCREEN;
    do {
      try {
        print(before + written(ask(http, address)));
      } catch (Failure e) {
        print(
            before
                + (format == Form.JSON
                    ? PageJson.object().put("error", e.getMessage())
                    : e.getMessage())
                + "\n");
      }
    } while (!stopped.await(REFRESH.toMillis(), TimeUnit.MILLISECONDS));
    return 0;
  }

  private URI address() {

    String base =
        url == null
            ? Web.url(
                Web.isWildcard(listen) ? "127.0.0.1" : listen.getHostString(), listen.getPort())
            : url.contains("://") ? url : "http://" + url;
    try {
      return OptionValues.httpUrl(
          base.replaceFirst("/*(metrics|status\\.json)?(#.*)?$", "") + "/status.json");
    } catch (IllegalArgumentException e) {
      throw new ParameterException(common.commandLine(), String.valueOf(e.getMessage()));
    }
  }

  private static JsonNode ask(HttpClient http, URI address) throws InterruptedException {
    String where = Urls.withoutCredentials(address.resolve(".").toString());
    try {
      HttpResponse<byte[]> answer =
          http.send(
              WebRequests.to(address).timeout(PATIENCE).build(),
              HttpResponse.BodyHandlers.ofByteArray());
      JsonNode status =
          answer.statusCode() == 200
              ? new ObjectMapper().readTree(answer.body())
              : PageJson.object();
      if (!status.has("critical")) {
        throw new Failure(
            where
                + " has no live page of this release (it answers "
                + answer.statusCode()
                + "): give the address of run or export");
      }
      return status;
    } catch (IOException e) {
      throw new Failure(
          "no tokentail answers at " + where + ": start run or export, or give its URL", e);
    }
  }

  private String written(JsonNode status) {
    return format == Form.JSON ? status + "\n" : StatusText.of(status);
  }

  private void print(String text) throws IOException {
    common.stdout().write(text.getBytes(UTF_8));
  }
}
