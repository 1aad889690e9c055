package tokentail.ingest.parse.results;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.text.Line;

/** Results that are lines of text: tables and printed summaries. */
public final class Tables {
  /** Takes what is found. */
  @FunctionalInterface
  public interface Target {
    /** Gives the events of a record, which are null if it lacks what its format needs. */
    Verdict give(String prefix, long offset, @Nullable Results results);
  }

  private final Formats formats;
  private final Target target;
  private final CsvTable rows;
  private final PrintedSummary printed;
  private final MetricTables metrics;

  /** Whether the header had no prefix, so that a row's first cell is never taken for one. */
  private boolean bare;

  private long rowOffset;

  public Tables(JsonNode state, Formats formats, Target target, Consumer<String> advice) {
    this.formats = formats;
    this.target = target;
    rows = new CsvTable(state, advice);
    printed = new PrintedSummary(state, formats, target);
    metrics = new MetricTables(state, formats, target, advice);
    bare = state.path("csv_bare").asBoolean();
    rowOffset = state.path("csv_row_offset").asLong();
  }

  /** Whether the next line goes on with a quoted cell, and so is neither JSON nor a log line. */
  public boolean inCell() {
    return rows.inCell();
  }

  /** Whether the next line is to be offered as it stands, before any prefix is taken off. */
  public boolean takesWholeLines() {
    return bare && rows.hasHeader();
  }

  /**
   * Reads a line that may be part of a result.
   *
   * @param whole whether nothing was taken off its start
   * @param serverLog whether a server writes here too. Then only tools' own tables are looked for,
   *     which show by their first bytes.
   */
  public Verdict read(String prefix, Line line, long offset, boolean whole, boolean serverLog) {
    if (rows.inCell()) {
      return readRow(prefix, line, offset);
    }
    Verdict verdict = printed.read(prefix, line, offset);
    if (verdict == Verdict.FOREIGN && !serverLog) {
      verdict = metrics.read(prefix, line, offset);
    }
    if (verdict != Verdict.FOREIGN || (serverLog && !startsLikeLlamaBench(line))) {
      return verdict;
    }
    if (rows.readHeader(line)) {
      bare = whole;
      return Verdict.PART;
    }
    return readRow(prefix, line, offset);
  }

  /** The file has stopped growing for now. A printed summary may be half in its writer's buffer. */
  public void still() {
    metrics.settle();
  }

  /** Gives the runs whose end has not come. */
  public void finish() {
    printed.finish();
    metrics.finish();
  }

  public void newFile() {
    rows.dropRow();
  }

  public void save(ObjectNode state) {
    rows.save(state);
    printed.save(state);
    metrics.save(state);
    if (takesWholeLines()) {
      state.put("csv_bare", true);
    }
    if (rows.inCell()) {
      state.put("csv_row_offset", rowOffset);
    }
  }

  private boolean startsLikeLlamaBench(Line line) {
    return line.peek() == Cells.MARKDOWN
        || line.startsWith("build_commit,")
        || (line.peek() == '"' && rows.hasHeader());
  }

  private Verdict readRow(String prefix, Line line, long offset) {
    rowOffset = rows.inCell() ? rowOffset : offset;
    Json row = rows.readRow(line);
    if (row == null) {
      return rows.inCell() ? Verdict.PART : Verdict.FOREIGN;
    }
    return target.give(prefix, rowOffset, formats.read(row));
  }
}
