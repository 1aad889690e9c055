package tokentail.ingest.parse.engine;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.parse.text.Line;

/**
 * What a shell says of a command that a signal ended.
 *
 * <pre>
 * Segmentation fault (core dumped)
 * serve.sh: line 4:  812 Killed                  vllm serve acme/owl
 * </pre>
 */
final class Shell {
  /** How the C library names the signals that are a crash. */
  static final String DEATHS =
      "Killed|Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception";

  private static final int LONGEST_BARE = 40;
  private static final int LONGEST_SCRIPT = 100;
  private static final Pattern BARE = Pattern.compile("(?:" + DEATHS + ")(?: +\\(core dumped\\))?");
  private static final Pattern WITH_COMMAND =
      Pattern.compile(
          "[^\\s'\"]+: line \\d+: +\\d+ (Terminated|" + DEATHS + ") *(?:\\(core dumped\\))? +(.*)");

  /** A command that runs a server, or one that is only a variable, as in an entry point. */
  private static final Pattern SERVER =
      Pattern.compile(
          "vllm\"? serve|vllm\\.entrypoints|sglang\\.launch_server|sglang\"? serve|llama-server"
              + "|ollama\"? serve|text-generation-launcher|trtllm-serve|-m dynamo\\.(?:vllm|sglang|trtllm)"
              + "|^\"?\\$(?:@|\\{\\w+\\[@]})\"?$");

  private Shell() {}

  static Verdict read(Line line, ServerReader server) {
    int first = line.peek();
    if (first >= 'A' && first <= 'S' && line.end() - line.at() <= LONGEST_BARE) {
      boolean died = !line.mayBeCut() && BARE.matcher(line.excerpt()).matches();
      return died ? server.crashed(null, cause(line.excerpt())) : Verdict.FOREIGN;
    }
    int blank = line.indexOf(" ", LONGEST_SCRIPT);
    if (blank <= line.at() || !line.part(blank - 1, line.end()).startsWith(": line ")) {
      return Verdict.FOREIGN;
    }
    Matcher report = WITH_COMMAND.matcher(line.excerpt());
    if (!report.matches() || !SERVER.matcher(report.group(2)).find()) {
      return Verdict.FOREIGN;
    }
    return report.group(1).equals("Terminated")
        ? server.stopping(null)
        : server.crashed(null, cause(report.group(1)));
  }

  /** What one of {@link #DEATHS} tells. */
  static Cause cause(String death) {
    return death.startsWith("Killed") ? Cause.KILLED : Cause.of(Line.of(death));
  }
}
