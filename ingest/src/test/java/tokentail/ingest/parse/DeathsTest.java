package tokentail.ingest.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a server ends. In the tables, {@code ^} stands for a line break. */
class DeathsTest {
  /** A line that shows each engine at work. */
  private static final Map<String, String> AT_WORK =
      Map.of(
          "sglang", ServersTest.decode(1).strip(),
          "vllm",
              "INFO 03-19 02:00:00 [a.py:1] Avg prompt throughput: 1.0 tokens/s, Avg generation throughput: 2.0 tokens/s, Running: 3 reqs, Waiting: 0 reqs, GPU KV cache usage: 5.0%",
          "llamacpp", "srv  log_server_r: request: POST /completion 192.0.2.5 200",
          "ollama", "[GIN] 2026/03/19 - 02:00:00 | 200 | 1s | 192.0.2.5 | POST \"/api/chat\"",
          "tgi",
              "2026-03-19T02:00:00Z  INFO generate{total_time=\"1s\"}: text_generation_router::server: Success",
          "trtllm", "[TRT-LLM] [I] iter = 1, num_scheduled_requests = 0, states = {}");

  /** The changes of state that these lines give after the engine was at work. */
  private static String after(String engine, String lines) {
    return changes(AT_WORK.get(engine) + "^" + lines);
  }

  private static String changes(String lines) {
    Reading log = new Reading();
    for (String line : lines.split("\\^", -1)) {
      log.append(line + "\n").restart();
    }
    log.end();
    assertEquals(Reading.of(lines.replace('^', '\n') + "\n").events, log.events);
    List<String> changes = new ArrayList<>();
    for (int i = 0; i < log.events.size(); i++) {
      String state = log.field("state").get(i);
      if (!state.isEmpty()) {
        String cause = log.field("reason").get(i) + " " + log.field("detail").get(i);
        changes.add(state.equals("crashed") ? cause.strip() : state);
      }
    }
    return String.join(", ", changes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          Fatal Python error: Segmentation fault => exception segfault
          Fatal Python error: Bus error => exception bus_error
          Load:  50%|##  | 1/2 [00:01<00:01]Fatal Python error: Aborted => exception
          [rank1]:[E319 02:00:01.1 ProcessGroupNCCL.cpp:6] [Rank 1] Watchdog caught collective operation timeout: x => nccl
          [E ProcessGroupNCCL.cpp:4] [Rank 1] NCCL watchdog thread terminated with exception: HIP error: x => cuda
          [rank0]:[E319 02:00:01.1 ProcessGroupNCCL.cpp:6] [PG 0 Rank 0] Process group watchdog thread terminated with exception: x => nccl
          terminate called after throwing an instance of 'c10::Error'^  what():  CUDA error: x => cuda
          terminate called after throwing an instance of 'std::bad_alloc' => oom
          terminate called without an active exception => exception
          python3: /src/a.cpp:12: void f(int): Assertion `n > 0' failed. => exception assertion
          free(): invalid pointer => exception
          double free or corruption (out) => exception
          *** stack smashing detected ***: terminated => exception
          *** SIGSEGV received at time=1773885600 on cpu 3 *** => exception segfault
          [gpu7:812  :0:812] Caught signal 11 (Segmentation fault: address not mapped) => exception segfault
          Memory access fault by GPU node-2 (Agent handle: 0x1) on address 0x2. => cuda
          Killed => exception killed
          Illegal instruction (core dumped) => exception illegal_instruction
          torch.OutOfMemoryError: x^Aborted (core dumped) => oom
          run.sh: line 4:   812 Segmentation fault      (core dumped) "$@" => exception segfault
          srun: error: gpu7: task 0: Out Of Memory => oom
          slurmstepd: error: *** JOB 1 ON a CANCELLED AT 2026-03-19T02:00:00 DUE TO NODE FAILURE *** => exception killed
          """)
  void theLayersBelowEndAnyEngineOnceButNotAfterAStop(String lines, String cause) {
    String cancel = "slurmstepd: error: *** JOB 1 ON a CANCELLED AT 2026-03-19T02:00:00 ***^";
    for (String engine : AT_WORK.keySet()) {
      assertEquals(cause, after(engine, lines + "^" + lines), engine);
      assertEquals("stopped", after(engine, cancel + lines), engine);
    }
    assertEquals("", changes(lines), "with no server");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user wrote \"Fatal Python error: Aborted\"",
        "prompt: 'a.c:1: GGML_ASSERT(x) failed'",
        "Killed 3 idle connections",
        "run.sh: line 4:   812 Killed                  python3 -m sglang.bench_serving",
        "srun: error: gpu7: task 0: Exited with exit code 1",
        "a.cu:1:10: fatal error: b.h: No such file or directory",
        "a.cu:12: f: block: [0,0,0], thread: [1,0,0] Assertion `i < n` failed.",
        "[rank0]:[W319 02:00:01.1 ProcessGroupNCCL.cpp:6] Warning: destroy_process_group() was not called",
        "Traceback (most recent call last):^  File \"client.py\", line 1, in <module>^OSError: [Errno 98] Address already in use",
        "  File \"/v/sglang/launch_server.py\", line 9, in <module>^Message: 'x'^ValueError: x",
        "ggml_gallocr_reserve_n: failed to allocate CUDA0 buffer of size 1"
      })
  void theseAreNoCrash(String lines) {
    AT_WORK.keySet().forEach(engine -> assertEquals("", after(engine, lines), engine));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          vllm => (RayWorkerWrapper pid=7, ip=192.0.2.1) [rank1]:[E319 02:00:01.1 ProcessGroupNCCL.cpp:6] [Rank 1] Watchdog caught collective operation timeout => nccl
          vllm => (Worker_TP0 pid=7) Load:  50%|##  | 1/2 [00:01<00:01]Fatal Python error: Aborted => exception
          vllm => ERROR 03-19 02:00:01 [a.py:1] Worker VllmWorkerProcess pid 7 died, exit code: -9 => exception killed
          vllm => ERROR 03-19 02:00:01 [a.py:1] Worker VllmWorkerProcess pid 7 died, exit code: -15^INFO:     Application shutdown complete. => stopped
          vllm => ERROR 03-19 02:00:01 [a.py:1] RuntimeError('Engine process (pid 7) died.') => exception
          vllm => ERROR 03-19 02:00:01 [a.py:1] RuntimeError('HIP error: x')^CRITICAL 03-19 02:00:01 [a.py:1] MQLLMEngine is already dead, terminating server process => cuda
          vllm => ERROR 03-19 02:00:01 [a.py:1] EngineCore failed to start.^ValueError: 9 GiB KV cache is needed, which is larger than the available KV cache memory => oom kv_cache_too_small
          vllm => INFO 03-19 02:00:01 [a.py:1] vLLM API server version 0.9.0^huggingface_hub.errors.GatedRepoError: 401 => starting, exception model_gated
          vllm => INFO 03-19 02:00:01 [a.py:1] vLLM API server version 0.9.0^  File "/v/vllm/entrypoints/cli/serve.py", line 5, in cmd^KeyboardInterrupt: terminated => stopped
          vllm => 2026-03-19T02:00:01Z  INFO main.graceful_shutdown: Received shutdown signal, shutting down DistributedRuntime^2026-03-19T02:00:01Z ERROR a.b: vLLM AsyncLLM health check failed: x => stopped
          vllm => DEBUG 03-19 02:01:00 [a.py:1] No available shared memory broadcast block found^DEBUG 03-19 02:02:00 [a.py:1] No available shared memory broadcast block found^Killed => exception killed
          sglang => [2026-03-19 02:00:01] INFO:     Shutting down^[2026-03-19 02:00:01] SIGQUIT received. signum=None => stopped
          sglang => [2026-03-19 02:00:01] Subprocess scheduler_0 (pid=8) crashed with exit code -15.^[2026-03-19 02:00:01] SIGQUIT received. signum=None => exception killed
          sglang => [2026-03-19 02:00:01] ERROR:    [Errno 98] error while attempting to bind on address ('0.0.0.0', 1): address already in use^[2026-03-19 02:00:01] INFO:     Application shutdown complete. => exception port_in_use
          sglang => 2026-03-19T02:00:01Z  WARN monitor.check: Initiating Dynamo Runtime shutdown. => exception
          sglang => run.sh: line 4:   812 Terminated              python3 -m sglang.launch_server => stopped
          llamacpp => /src/ggml.c:12: GGML_ASSERT(n > 0) failed => exception assertion
          llamacpp => D:\\a\\ggml\\ggml.c:12: fatal error => exception
          llamacpp => ROCm error: out of memory^/src/ggml-cuda.cu:90: ROCm error => oom
          llamacpp => /src/ggml-cuda.cu:90: CUDA error => cuda
          llamacpp => /lib/libggml-base.so(ggml_abort+0x152)[0x7f00] => exception
          llamacpp => main: failed to load model, 'a'^main: cleaning up before exit... => exception
          ollama => SIGSEGV: segmentation violation => exception segfault
          ollama => time=2026-03-19T02:00:01Z level=WARN source=a.go:1 msg="llama runner process no longer running" sys=9 string="signal: killed"^time=2026-03-19T02:00:02Z level=INFO source=a.go:1 msg="llama runner started in 1 seconds" => exception killed, ready
          ollama => time=2026-03-19T02:00:01Z level=ERROR source=a.go:1 msg="error loading llama server" error="llama-server process has terminated: cudaMalloc failed"^time=2026-03-19T02:00:02Z level=INFO source=a.go:1 msg="llama-server started in 1 seconds" => oom, ready
          ollama => time=2026-03-19T02:00:01Z level=ERROR source=a.go:1 msg="error loading llama server" error="timed out: context canceled"^Killed => exception killed
          ollama => Error: listen tcp 127.0.0.1:1: bind: address already in use => exception port_in_use
          tgi => 2026-03-19T02:00:01Z ERROR text_generation_launcher: Shard process was signaled to shutdown with signal 9^2026-03-19T02:00:01Z ERROR text_generation_launcher: Shard 0 crashed => exception killed
          tgi => {"level":"ERROR","fields":{"message":"Shard complete standard error output:\\nRuntimeError: CUDA error: x"},"target":"text_generation_launcher"}^{"level":"ERROR","fields":{"message":"Shard 0 crashed"},"target":"text_generation_launcher"} => cuda
          tgi => Error: Axum(Os { code: 98, kind: AddrInUse })^2026-03-19T02:00:01Z ERROR text_generation_launcher: Webserver Crashed => exception port_in_use
          tgi => 2026-03-19T02:00:01Z ERROR download: text_generation_launcher: Download encountered an error:^huggingface_hub.RepositoryNotFoundError: 404 => exception model_not_found
          trtllm => [TRT-LLM] [E] Error in event loop: x^AssertionError^INFO:     Shutting down^INFO:     Application startup complete. => exception assertion, ready
          trtllm => INFO:     Shutting down^[TRT-LLM] [E] Error in event loop: x^[TRT-LLM] [E] Failed to initialize executor on rank 0: CUDA out of memory => stopped, oom
          """)
  void eachEngineHasEndsOfItsOwn(String engine, String lines, String changes) {
    assertEquals(changes, after(engine, lines));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          ollama.service: Main process exited, code=exited, status=1/FAILURE => exception
          ollama.service: Main process exited, code=killed, status=15/TERM => stopped
          ollama.service: Main process exited, code=exited, status=143/n/a => stopped
          ollama.service: A process of this unit has been killed by the OOM killer. => oom killed
          ollama.service: Watchdog timeout (limit 1min)! => watchdog
          ollama.service: Deactivated successfully. => stopped
          ollama-gpu@1.service: Main process exited, code=dumped, status=11/SEGV => exception segfault
          Stopping Ollama Service... => stopped
          Stopping Ollama web UI... => §§
          nginx.service: Main process exited, code=exited, status=1/FAILURE => §§
          """)
  void systemdSpeaksForTheServersOwnUnit(String message, String changes) {
    String head = "Mar 19 02:00:00 gpu7 ";
    assertEquals(
        changes,
        changes(
            head + "ollama[40]: " + AT_WORK.get("ollama") + "^" + head + "systemd[1]: " + message));
  }

  @Test
  void tensorRtLlmIsReadyAgainAfterACleanStop() {
    assertEquals(
        "stopped, ready",
        after(
            "trtllm",
            "INFO:     Shutting down^[TensorRT-LLM] TensorRT LLM version: 1.2.0^INFO:     Application startup complete."));
  }

  @Test
  void theKernelNamesAServerByItsPid() {
    String head = "Mar 19 02:00:00 gpu7 ";
    assertEquals(
        "oom killed",
        changes(
            head
                + "python3[40]: "
                + AT_WORK.get("vllm")
                + "^"
                + head
                + "kernel: Out of memory: Killed process 40 (python3)"));
  }

  @Test
  void aServerThatHoldsThePortCanStillStopOrCrash() {
    String second =
        "srv  start: couldn't bind HTTP server socket^srv  main: cleaning up before exit...^srv  main: exiting due to HTTP server error^";
    assertEquals(
        "exception port_in_use, stopped",
        after("llamacpp", second + "srv  main: cleaning up before exit..."));
    assertEquals(
        "exception port_in_use, exception killed",
        after("llamacpp", second + AT_WORK.get("llamacpp") + "^Killed"));
  }

  @Test
  void aServerKeepsItsModelWhenASecondFailsToStart() {
    String start = "[2026-03-19 02:00:00] server_args=ServerArgs(model_path='%s')\n";
    Reading log =
        Reading.of(
            start.formatted("owl")
                + ServersTest.decode(1)
                + start.formatted("wren")
                + "[2026-03-19 02:00:00] Scheduler hit an exception: Traceback\nMemoryError\n"
                + ServersTest.decode(1)
                + "Killed\n");
    assertEquals(List.of("owl", "owl", "wren", "wren", "owl", "owl"), log.field("model"));
    assertEquals(List.of("", "", "", "oom", "", "exception"), log.field("reason"));
  }

  @Test
  void anErrorThatWasSurvivedIsNotTheCause() {
    String error = "torch.OutOfMemoryError: x^";
    assertEquals("exception killed", after("sglang", error + AT_WORK.get("sglang") + "^Killed"));
    assertEquals("exception killed", after("sglang", error + "[2026-03-19 02:05:00] idle^Killed"));
  }
}
