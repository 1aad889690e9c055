package tokentail.cli.servers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.Programs;

/** llama-server and Ollama, loaded, frozen, killed, stopped and started again into one log. */
@Tag("slow")
class RealServersTest {
  private static final String SHORT =
      "{\"prompt\": \"a\", \"n_predict\": 20, \"ignore_eos\": true}";
  private static final String LONG =
      "{\"prompt\": \"a\", \"n_predict\": 8000, \"ignore_eos\": true}";
  private static final String GENERATE =
      "{\"model\": \"tiny\", \"prompt\": \"a\", \"stream\": false, \"options\": {\"num_predict\": 10}}";
  private static final String CRASHES = "llm_crashes_total";

  @TempDir Path folder;

  @Test
  void llamaServer() throws Exception {
    Path program = Programs.require("llama-server");
    Path model = TinyModel.write(folder.resolve("tiny.gguf"));
    try (Watched watched = new Watched(folder, "")) {
      Function<Path, Object[]> command =
          file ->
              new Object[] {
                program,
                "-m",
                file,
                "--host",
                "127.0.0.1",
                "--port",
                watched.port,
                "-t",
                1,
                "-c",
                8192
              };
      Process first = watched.start(command.apply(model));
      watched.awaitAnswer("/completion", SHORT);
      watched.awaitSum(20, "llm_generation_tokens_total", "");

      watched.start(command.apply(model)).waitFor();
      watched.awaitAnswer("/completion", SHORT);
      watched.awaitSum(40, "llm_generation_tokens_total", "");
      watched.awaitState("idle");
      assertEquals(0, watched.sum(CRASHES, ""), "a second process failed on the port");

      var unused = watched.post("/completion", LONG);
      Await.until(
          "a third launch", watched::log, log -> log.split("processing task", -1).length == 4);
      Watched.signal("STOP", first.toHandle());
      watched.awaitState("stalled");
      assertEquals(1, watched.sum("llm_running_requests", ""));

      watched.kill(first);
      Process second = watched.start(command.apply(model));
      watched.awaitAnswer("/completion", SHORT);
      watched.awaitSum(1, "llm_recent_crash_info", "killed");

      second.destroy();
      second.waitFor();
      watched.awaitState("stopped");
      assertEquals(1, watched.sum(CRASHES, ""));

      watched.start(command.apply(folder.resolve("missing.gguf"))).waitFor();
      watched.awaitState("crashed");
      Await.until("the cause", watched::status, status -> status.contains("model_not_found"));
    }
  }

  @Test
  void ollamaWithAProbe() throws Exception {
    Path program = Programs.require("ollama");
    TinyModel.write(folder.resolve("tiny.gguf"));
    try (Watched watched = new Watched(folder, "probe")) {
      watched.environment.putAll(
          Map.of(
              "HOME",
              folder.toString(),
              "OLLAMA_MODELS",
              folder + "/models",
              "OLLAMA_NO_CLOUD",
              "1",
              "OLLAMA_HOST",
              "127.0.0.1:" + watched.port));
      Process server = watched.start(program, "serve");
      watched.awaitState("idle");
      ProcessBuilder create =
          new ProcessBuilder(
              program.toString(),
              "create",
              "tiny",
              "-f",
              Files.writeString(folder.resolve("Modelfile"), "FROM ./tiny.gguf\n").toString());
      create.environment().putAll(watched.environment);
      assertEquals(
          0,
          create
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start()
              .waitFor());

      assertEquals(404, watched.post("/api/generate", GENERATE.replace("tiny", "missing")).get());
      watched.start(program, "serve").waitFor();
      assertEquals(200, watched.post("/api/generate", GENERATE).get());
      watched.awaitSum(1, "llm_requests_total", "outcome=\"ok\"");
      assertEquals(
          0,
          watched.sum(CRASHES, ""),
          "a wrong model, and a second process that failed on the port");

      // Ollama replaces a runner without a word if a request comes before it has seen the exit.
      for (ProcessHandle runner : server.children().toList()) {
        runner.destroyForcibly();
        runner.onExit().join();
      }
      watched.awaitAnswer("/api/generate", GENERATE);
      watched.awaitSum(1, CRASHES, "");
      watched.awaitState("idle");

      Watched.signal("STOP", server.toHandle());
      watched.awaitState("stalled");
      watched.kill(server);
      watched.awaitState("crashed");

      watched.start(program, "serve");
      watched.awaitState("idle");
      assertEquals(2, watched.sum(CRASHES, ""));
      assertEquals(0, watched.sum("llm_http_requests_total", "/api/version"));
    }
  }

  @Test
  void aScrapedLlamaServerIsCountedOnceAndStillFallsAsleep() throws Exception {
    Path program = Programs.require("llama-server");
    Path model = TinyModel.write(folder.resolve("tiny.gguf"));
    try (Watched watched = new Watched(folder, "metrics")) {
      watched.start(
          program,
          "-m",
          model,
          "--host",
          "127.0.0.1",
          "--port",
          watched.port,
          "-t",
          1,
          "--metrics",
          "--sleep-idle-seconds",
          12);
      watched.awaitState("paused");
      watched.awaitAnswer("/completion", SHORT);
      watched.awaitSum(20, "llm_generation_tokens_total", "");
      Await.until(
          "a second sleep",
          watched::log,
          log -> log.split("is entering sleeping state", -1).length == 3);
      assertEquals(20, watched.sum("llm_generation_tokens_total", ""));
    }
  }
}
