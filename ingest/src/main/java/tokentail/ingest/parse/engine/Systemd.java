package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.ingest.parse.text.Line;

/**
 * What systemd and the kernel say of a server in its journal.
 *
 * <pre>systemd[1]: chat.service: Main process exited, code=dumped, status=11/SEGV</pre>
 *
 * <p>In syslog text, a server's lines do not name its unit. A unit is taken to be the server's if
 * it is named after the server's program or engine, or if the log shows no other unit starting and
 * the server's start follows the unit's.
 */
final class Systemd {
  private static final Pattern ABOUT = Pattern.compile("([\\w@.:\\\\-]+)\\.service: (.*)");

  /** Older releases give the unit's description in place of its name. */
  private static final Pattern JOB =
      Pattern.compile(
          "(Started|Stopping|Stopped) (?:([\\w@.:\\\\-]+)\\.service\\b.*|([^.]{1,200}(?:\\.cpp[^.]*)?)\\.*)");

  private static final Pattern EXIT =
      Pattern.compile("Main process exited, code=(\\w+), status=(\\d{1,3})");

  /** The units that are often named after the engine that they stand beside. */
  private static final Pattern COMPANION =
      Pattern.compile(
          "proxy|router|gateway|web|\\bui\\b|export|metric|monitor|watch|health|bench|backup|pull"
              + "|update|warm|preload|client|tunnel|sync");

  private static final String SERVICE = ".service";
  private static final int SHELL_SIGNAL_BASE = 128;

  /** The unit that was started, as long as there has been only one. */
  private @Nullable String started;

  private boolean severalStarted;

  /** Whether no server has given a record since that unit was started. */
  private boolean justStarted;

  /** Whether a server's start followed that unit's. */
  private boolean startedServer;

  void restore(JsonNode state) {
    JsonNode saved = state.path("systemd");
    started = saved.path("started").textValue();
    severalStarted = saved.path("several").asBoolean();
    justStarted = saved.path("just_started").asBoolean();
    startedServer = saved.path("started_server").asBoolean();
  }

  static boolean speaks(Writer writer) {
    return writer.program().equals("systemd") || writer.program().equals("kernel");
  }

  /** Reads a line of systemd's or the kernel's. An envelope can name the unit that it is about. */
  Verdict read(Writer writer, String name, Line line, Collection<ServerReader> servers) {
    return writer.program().equals("kernel")
        ? kernel(line, servers)
        : unit(line.excerpt(), name.endsWith(SERVICE) ? name : null, servers);
  }

  /** Notes that a server gave a record. */
  void heard(ServerReader server) {
    startedServer |= justStarted && server.life().isNew();
    justStarted = false;
  }

  void save(ObjectNode state) {
    if (started != null) {
      state
          .putObject("systemd")
          .put("started", started)
          .put("several", severalStarted)
          .put("just_started", justStarted)
          .put("started_server", startedServer);
    }
  }

  private Verdict unit(String text, @Nullable String subject, Collection<ServerReader> servers) {
    Matcher about = ABOUT.matcher(text);
    Matcher job = JOB.matcher(text);
    String unit;
    String message;
    if (about.matches()) {
      unit = about.group(1);
      message = about.group(2);
    } else if (job.matches()) {
      unit = job.group(2) == null ? job.group(3) : job.group(2);
      message = job.group(1);
    } else {
      return Verdict.NOISE;
    }
    if (message.equals("Started") && !startedServer && subject == null) {
      severalStarted |= started != null && !started.equals(unit);
      started = unit;
      justStarted = !severalStarted;
    }
    Verdict verdict = Verdict.NOISE;
    for (ServerReader server : servers) {
      boolean owned =
          (subject != null || server.name().endsWith(SERVICE))
              ? server.name().equals(subject == null ? unit + SERVICE : subject)
              : owns(unit, server);
      if (owned && tell(message, server)) {
        verdict = Verdict.RECORD;
      }
    }
    return verdict;
  }

  private boolean owns(String unit, ServerReader server) {
    Writer writer = server.writer();
    Engine engine = server.engine();
    if (writer == null || engine == null) {
      return false;
    }
    if (unit.equals(writer.program()) || (startedServer && unit.equals(started))) {
      return true;
    }
    String name = unit.toLowerCase(Locale.ROOT);
    if (engine.kind() == EngineKind.SGLANG_ROUTER) {
      return name.contains("sglang") && name.contains("router");
    }
    return isNamedAfter(name, engine.kind()) && !COMPANION.matcher(name).find();
  }

  private static boolean isNamedAfter(String name, EngineKind engine) {
    return switch (engine) {
      case LLAMACPP -> name.contains("llama") && !name.contains("ollama");
      case TGI -> name.contains("tgi") || name.matches(".*text.generation.*");
      case TRTLLM -> name.contains("trt") || name.contains("tensorrt");
      default -> name.contains(engine.toString());
    };
  }

  /** Passes a message on to its server, and says whether it was about its life. */
  private static boolean tell(String message, ServerReader server) {
    LifecycleReader life = server.life();
    Matcher exit = EXIT.matcher(message);
    if (exit.lookingAt()) {
      exited(exit.group(1).equals("exited"), Integer.parseInt(exit.group(2)), life);
    } else if (message.contains("killed by the OOM killer")
        || message.startsWith("systemd-oomd killed")
        || message.startsWith("Failed with result 'oom-kill'")) {
      life.crashed(Cause.OOM_KILLED);
    } else if (message.startsWith("Watchdog timeout")) {
      life.crashed(Cause.WATCHDOG);
    } else if (message.startsWith("Failed with result ")) {
      life.crashed(Cause.UNKNOWN);
    } else if (message.equals("Started")) {
      life.forgetStop();
    } else if (message.equals("Stopping")) {
      life.stopping();
    } else if (message.equals("Stopped")
        || message.startsWith("Deactivated successfully")
        || message.startsWith("Succeeded")) {
      life.stopped();
    } else {
      return false;
    }
    return true;
  }

  private static void exited(boolean byItself, int status, LifecycleReader life) {
    int signal = byItself ? status - SHELL_SIGNAL_BASE : status;
    if (status == 0 || Cause.asksToStop(signal)) {
      life.stopped();
    } else {
      // The unit's result follows, and says whether it was killed for its memory.
      life.crashBegins(Cause.ofSignal(signal));
    }
  }

  /** {@code Out of memory: Killed process 812 (python3) total-vm:..}. */
  private static Verdict kernel(Line line, Collection<ServerReader> servers) {
    long pid = line.skipPast("ut of memory: Killed process ") ? line.integer() : -1;
    Verdict verdict = Verdict.NOISE;
    for (ServerReader server : servers) {
      Writer writer = server.writer();
      if (pid >= 0 && writer != null && writer.pid() == pid) {
        verdict = server.crashed(null, Cause.OOM_KILLED);
      }
    }
    return verdict;
  }
}
