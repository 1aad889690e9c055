package tokentail.ingest.parse.engine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * Notices that two servers write to a log whose lines name only a process, as journalctl's text
 * does.
 */
final class SharedLog {
  /**
   * A restart changes the process once. So many changes back to the one before show two at work.
   */
  private static final int RETURNS = 3;

  private long pid;
  private long pidBefore;
  private String worker = "";
  private int returns;

  /** Takes a batch line's writer. Returns true once, when the log proves to be shared. */
  boolean provesShared(Writer writer, @Nullable String lineWorker) {
    if (pid == 0) {
      // The ranks of one server are processes too, so only one rank is followed.
      worker = requireNonNullElse(lineWorker, "");
    }
    if (writer.pid() <= 0
        || writer.pid() == pid
        || !worker.equals(requireNonNullElse(lineWorker, ""))) {
      return false;
    }
    boolean isBack = writer.pid() == pidBefore;
    pidBefore = pid;
    pid = writer.pid();
    return isBack && returns < RETURNS && ++returns == RETURNS;
  }

  void save(ObjectNode saved) {
    if (pid != 0) {
      saved
          .putObject("batch_writers")
          .put("pid", pid)
          .put("before", pidBefore)
          .put("worker", worker)
          .put("returns", returns);
    }
  }

  void restore(JsonNode saved) {
    JsonNode writers = saved.path("batch_writers");
    pid = writers.path("pid").asLong();
    pidBefore = writers.path("before").asLong();
    worker = writers.path("worker").asText();
    returns = writers.path("returns").asInt();
  }
}
