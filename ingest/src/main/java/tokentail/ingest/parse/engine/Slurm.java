package tokentail.ingest.parse.engine;

import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * The lines with which Slurm ends a job, and so every server in its log.
 *
 * <pre>slurmstepd: error: *** JOB 81 ON gpu7 CANCELLED AT 2026-03-19T02:16:10 ***</pre>
 */
final class Slurm {
  /** Newer releases put a stamp where the program's name was. */
  private static final Pattern ENDING =
      Pattern.compile(
          "(?:slurmstepd[\\w.-]{0,80}: |\\[([\\d.:T-]{19,26})] )(?:error: )? *"
              + "(?:\\*\\*\\* (?:JOB|STEP) \\S++ (?:ON \\S++ )?CANCELLED AT (\\S++) "
              + "|Detected \\d+ oom[-_]kill event)");

  /** A task that exits with a status may be a client that shares the job, so it is left out. */
  private static final Pattern TASK =
      Pattern.compile("srun: error: \\S++ tasks? [\\d,-]++: (Out Of Memory|" + Shell.DEATHS + ")");

  private Slurm() {}

  static boolean mayRead(Line line) {
    return line.startsWith("srun: error: ")
        || line.startsWith("slurmstepd")
        || (line.peek() == '[' && line.peek(11) == 'T');
  }

  static boolean read(Line line, LineTime time, Collection<ServerReader> servers) {
    if (line.startsWith("srun: error: ")) {
      return task(line, servers);
    }
    Matcher ending = ENDING.matcher(line.excerpt());
    if (!ending.lookingAt()) {
      return false;
    }
    String cancelledAt = ending.group(2);
    String stamp = cancelledAt == null ? ending.group(1) : cancelledAt;
    if (stamp != null) {
      time.read(Trust.LINE, Line.of(stamp));
    }
    for (ServerReader server : servers) {
      if (cancelledAt == null) {
        server.crashed(null, Cause.OOM);
      } else if (line.contains(" DUE TO NODE FAILURE")) {
        server.crashed(null, Cause.KILLED);
      } else {
        server.stopping(null);
      }
    }
    return true;
  }

  private static boolean task(Line line, Collection<ServerReader> servers) {
    Matcher task = TASK.matcher(line.excerpt());
    boolean died = task.lookingAt();
    if (died) {
      servers.forEach(server -> server.crashed(null, Shell.cause(task.group(1))));
    }
    return died;
  }
}
