package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The real program in a child JVM. Arguments are turned into text, so paths can be given as is. */
public final class Tokentail implements AutoCloseable {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final Pattern METRICS_URL = Pattern.compile("(http://\\S+)/metrics");

  private final Process process;
  private final Path out;
  private final Path err;

  /** What a finished command left. */
  public record Result(int status, String out, String err) {
    public Result succeeded() {
      assertEquals(0, status, err);
      return this;
    }
  }

  public Tokentail(
      String mainClass, List<String> jvmOptions, Map<String, String> environment, Object... args) {
    this(List.of(), mainClass, jvmOptions, environment, args);
  }

  /** The wrapper is a command, such as setpriv, that replaces itself with the JVM. */
  Tokentail(
      List<String> wrapper,
      String mainClass,
      List<String> jvmOptions,
      Map<String, String> environment,
      Object... args) {
    this(java(wrapper, mainClass, jvmOptions), environment, args);
  }

  private static List<String> java(
      List<String> wrapper, String mainClass, List<String> jvmOptions) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path")));
    command.addAll(0, wrapper);
    command.addAll(jvmOptions);
    command.add(mainClass);
    return command;
  }

  private Tokentail(List<String> program, Map<String, String> environment, Object[] args) {
    List<String> command = new ArrayList<>(program);
    for (Object arg : args) {
      command.add(arg.toString());
    }
    try {
      out = Files.createTempFile("tokentail", ".out");
      err = Files.createTempFile("tokentail", ".err");
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
      builder.environment().keySet().removeIf(name -> name.startsWith("TOKENTAIL_"));
      // Tests wait for less, and their kills fall between more commits.
      builder.environment().put("TOKENTAIL_COMMIT_INTERVAL", "200ms");
      builder.environment().putAll(environment);
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Tokentail start(Object... args) {
    return start(List.of(), Map.of(), args);
  }

  public static Tokentail start(
      List<String> jvmOptions, Map<String, String> environment, Object... args) {
    return new Tokentail("tokentail.cli.Main", jvmOptions, environment, args);
  }

  /** The release of this commit, whose launcher {@code .ci/run} puts on the PATH. */
  static Tokentail released(String commit, Object... args) {
    return new Tokentail(
        List.of(Programs.require("tokentail-" + commit).toString()),
        Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1"),
        args);
  }

  static Tokentail launched(Path launcher, Map<String, String> environment, Object... args) {
    return new Tokentail(List.of(launcher.toString()), environment, args);
  }

  public static Result run(Object... args) {
    try (Tokentail command = start(args)) {
      return command.awaitExit();
    }
  }

  /**
   * Runs a command in this JVM, which is far quicker. It must start no broker or server, and read
   * no standard input.
   */
  public static Result inProcess(Object... args) {
    String[] words = Stream.of(args).map(Object::toString).toArray(String[]::new);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream realErr = System.err;
    System.setErr(new PrintStream(err, true, UTF_8));
    try {
      return new Result(
          Main.commandLine(Map.of(), out, words).execute(words),
          out.toString(UTF_8),
          err.toString(UTF_8));
    } finally {
      System.setErr(realErr);
    }
  }

  public Process process() {
    return process;
  }

  public String err() {
    return read(err);
  }

  /** Waits until the text is on stderr. */
  public void awaitMessage(String text) {
    Await.until(
        "the message: " + text,
        () -> {
          boolean alive = process.isAlive();
          String messages = err();
          assertTrue(alive || messages.contains(text), "It exited, saying: " + messages);
          return messages;
        },
        messages -> messages.contains(text));
  }

  /** Where it listens, such as {@code http://127.0.0.1:40000}. Start it with port 0. */
  public String url() {
    awaitMessage("/metrics");
    Matcher url = METRICS_URL.matcher(err());
    assertTrue(url.find(), this::err);
    return url.group(1);
  }

  public HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(url() + path)).timeout(Duration.ofSeconds(30)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  public String metrics() throws IOException, InterruptedException {
    return get("/metrics").body();
  }

  public Result awaitExit() {
    try {
      assertTrue(process.waitFor(3, TimeUnit.MINUTES), () -> "Still running, saying: " + err());
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    return new Result(process.exitValue(), read(out), err());
  }

  /** Sends SIGTERM and waits. */
  public Result stop() {
    process.destroy();
    return awaitExit();
  }

  /** Sends SIGKILL and waits. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    kill();
    out.toFile().delete();
    err.toFile().delete();
  }
}
