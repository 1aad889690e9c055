package tokentail.cli;

import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tokentail.ingest.once.OneOffReader;

/**
 * Tells the launcher what an {@code ingest} command is going to do, so that it can choose the heap.
 */
public final class AgentJob {
  private AgentJob() {}

  /**
   * Takes the command's own arguments. A mistake in them is left for the command itself to report.
   */
  public static void main(String[] args) {
    System.out.println(of(System.getenv(), args));
  }

  /** One of {@code topic}, {@code once}, and {@code ingest} for following files or the journal. */
  static String of(Map<String, String> environment, String... args) {
    // A config that comes through a pipe can be read only once, and the command needs it.
    if (Stream.concat(Stream.of(args), Stream.ofNullable(environment.get("TOKENTAIL_CONFIG")))
        .anyMatch(word -> OneOffReader.isPipe(word.replaceFirst("^--config=", "")))) {
      return List.of(args).contains("--once") ? "once" : "ingest";
    }
    IngestCommand command =
        (IngestCommand)
            Main.commandLine(environment, OutputStream.nullOutputStream(), args)
                .parseArgs(args)
                .subcommand()
                .commandSpec()
                .userObject();
    if (!command.source.configured().topics().isEmpty()) {
      return "topic";
    }
    return command.once ? "once" : "ingest";
  }
}
