package tokentail.cli.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import tokentail.cli.Await;
import tokentail.cli.Programs;

/** One tab of headless Chromium, driven through its DevTools protocol. */
final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
  private final Path profile;
  private final Command chromium;
  private WebSocket tab;

  Browser(Path folder) throws Exception {
    profile = folder.resolve("profile");
    List<Object> words =
        new ArrayList<>(
            List.of(
                Programs.require("chromium"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + profile,
                "about:blank"));
    if (System.getProperty("user.name").equals("root")) {
      words.add("--no-sandbox");
    }
    chromium = new Command(folder, Map.of("TMPDIR", folder.toString()), words.toArray());
  }

  void open(String url) throws Exception {
    if (tab == null) {
      URI address = Await.until("Chromium's tab", this::tabAddress, found -> found != null);
      tab =
          HttpClient.newHttpClient().newWebSocketBuilder().buildAsync(address, new Replies()).get();
    }
    call("Page.navigate", Map.of("url", url));
  }

  private URI tabAddress() throws Exception {
    chromium.messages();
    String port = Files.readAllLines(profile.resolve("DevToolsActivePort")).get(0);
    try (var list = URI.create("http://127.0.0.1:" + port + "/json/list").toURL().openStream()) {
      for (JsonNode target : JSON.readTree(list)) {
        if (target.get("type").asText().equals("page")) {
          return URI.create(target.get("webSocketDebuggerUrl").asText());
        }
      }
    }
    return null;
  }

  /** The visible text of each element that the selector finds. */
  List<String> texts(String selector) throws Exception {
    String script =
        "[...document.querySelectorAll(`%s`)].filter(e => e.checkVisibility())"
            + ".map(e => (e.innerText ?? '').replace(/\\s+/g, ' ').trim())";
    return JSON.readerForListOf(String.class).readValue(evaluate(script.formatted(selector)));
  }

  List<String> awaitTexts(String selector, Predicate<List<String>> test) {
    return Await.until(selector, () -> texts(selector), test);
  }

  void click(String selector) throws Exception {
    evaluate("document.querySelector(`%s`).click()".formatted(selector));
  }

  void type(String selector, String text) throws Exception {
    evaluate("document.querySelector(`%s`).select()".formatted(selector));
    call("Input.insertText", Map.of("text", text));
  }

  /** Drags the mouse over the middle third of an element. */
  void drag(String selector) throws Exception {
    JsonNode box =
        evaluate(
            """
            var dragged = document.querySelector(`%s`);
            dragged.scrollIntoView();
            dragged.getBoundingClientRect().toJSON()"""
                .formatted(selector));
    List<String> steps = List.of("mouseMoved", "mousePressed", "mouseMoved", "mouseReleased");
    for (int i = 0; i < steps.size(); i++) {
      double x = box.path("x").asDouble() + box.path("width").asDouble() * (i < 2 ? 1 : 2) / 3;
      call(
          "Input.dispatchMouseEvent",
          Map.of(
              "type",
              steps.get(i),
              "x",
              x,
              "y",
              box.path("y").asDouble() + 10,
              "button",
              "left",
              "clickCount",
              1));
    }
  }

  /** Draws a finger over the middle third of an element. */
  void swipe(String selector) throws Exception {
    JsonNode box =
        evaluate(
            "var swiped = document.querySelector(`%s`); swiped.scrollIntoView(); swiped.getBoundingClientRect().toJSON()"
                .formatted(selector));
    for (int third = 1; third <= 2; third++) {
      Map<String, Double> point =
          Map.of(
              "x",
              box.path("x").asDouble() + box.path("width").asDouble() * third / 3,
              "y",
              box.path("y").asDouble() + 10);
      call(
          "Input.dispatchTouchEvent",
          Map.of("type", third == 1 ? "touchStart" : "touchMove", "touchPoints", List.of(point)));
    }
    call("Input.dispatchTouchEvent", Map.of("type", "touchEnd", "touchPoints", List.of()));
  }

  void darken() throws Exception {
    call(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
  }

  void resize(int width, int height) throws Exception {
    call(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  JsonNode evaluate(String script) throws Exception {
    JsonNode reply = call("Runtime.evaluate", Map.of("expression", script, "returnByValue", true));
    if (reply.has("exceptionDetails")) {
      throw new IllegalStateException(reply.toString());
    }
    return reply.at("/result/value");
  }

  /** No events are switched on, so the next message is the reply. */
  private JsonNode call(String method, Map<String, ?> params) throws Exception {
    tab.sendText(JSON.writeValueAsString(Map.of("id", 1, "method", method, "params", params)), true)
        .get();
    return JSON.readTree(replies.poll(1, TimeUnit.MINUTES)).path("result");
  }

  private final class Replies implements WebSocket.Listener {
    private final StringBuilder message = new StringBuilder();

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      message.append(part);
      if (last) {
        replies.add(message.toString());
        message.setLength(0);
      }
      socket.request(1);
      return null;
    }
  }

  @Override
  public void close() {
    chromium.close();
  }
}
