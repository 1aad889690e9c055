package tokentail.ingest.parse.own;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.Request;
import tokentail.ingest.parse.engine.EngineOutput;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.results.Result;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;

/** Offers the records of one log to its source's formats, of which the first that fits is taken. */
public final class OwnReader {
  private final SourceFormats source;
  private final EngineOutput out;
  private final double bareUnitSeconds;
  private final BiConsumer<String, Result> results;

  /** {@code results} takes the requests that are not live traffic, with their server's prefix. */
  public OwnReader(
      SourceFormats source,
      EngineOutput out,
      double bareUnitSeconds,
      BiConsumer<String, Result> results) {
    this.source = source;
    this.out = out;
    this.bareUnitSeconds = bareUnitSeconds;
    this.results = results;
  }

  /** Reads an object that was scanned with a schema from {@link SourceFormats#addTo}. */
  public Verdict read(String prefix, Json document) {
    if (source.formats.isEmpty()) {
      return Verdict.FOREIGN;
    }
    for (OwnFormat format : source.formats) {
      OwnEvent event =
          format.notation instanceof JsonKeys json ? read(format, json.of(document)) : null;
      if (event != null) {
        return give(prefix, event);
      }
    }
    Line message = document.get(SourceFormats.MESSAGE).line();
    return read(prefix, message, message.at());
  }

  /** Reads a line whose prefixes, which start at {@code start}, have been passed over. */
  public Verdict read(String prefix, Line line, int start) {
    for (OwnFormat format : source.formats) {
      OwnEvent best = null;
      boolean open = false;
      for (int from : starts(format, line, start)) {
        Notation.Found found = format.notation.find(line.part(from, line.end()));
        OwnEvent event = found == null ? null : read(format, found.values());
        if (found != null && event != null && (best == null || !event.hasUnreadTime())) {
          best = event;
          open = found.open();
          if (!event.hasUnreadTime()) {
            break;
          }
        }
      }
      if (best != null) {
        Line stamp = line.part(line.at(), line.end());
        stamp.skip('[');
        out.time().read(LineTime.Trust.LINE, stamp);
        return open && line.mayBeCut() ? Verdict.MALFORMED : give(prefix, best);
      }
    }
    return Verdict.FOREIGN;
  }

  /**
   * Where a record may start. A stamp that opens it looks like a collector's prefix, so a pattern
   * is also tried from the last date among the prefixes, and on the whole line.
   */
  private static int[] starts(OwnFormat format, Line line, int start) {
    if (start == line.at() || format.spec.pattern() == null) {
      return new int[] {line.at()};
    }
    int date = line.at() - "2026-03-19".length();
    while (date > start && !isDate(line.part(date, line.at()))) {
      date--;
    }
    return date > start ? new int[] {line.at(), date, start} : new int[] {line.at(), start};
  }

  private static boolean isDate(Line text) {
    int mark = text.peek(4);
    return Bytes.isDigit(text.peek()) && (mark == '-' || mark == '/') && text.peek(7) == mark;
  }

  private @Nullable OwnEvent read(OwnFormat format, Keyed record) {
    return format.read(record, out.time().dates(), bareUnitSeconds);
  }

  private Verdict give(String prefix, OwnEvent event) {
    if (event.hasUnreadTime()) {
      out.advise(
          "a format's time is not RFC 3339, an epoch number or nginx's, or does not fit its layout, so it is left out");
    }
    out.time().offer(LineTime.Trust.TIMESTAMP_FIELD, event.timeMillis());
    String engine = event.format().engine();
    Body body = event.body();
    if (body instanceof Request && !source.live()) {
      results.accept(prefix, event.asResult());
    } else {
      body =
          body instanceof Request request && !event.format().judgeSpeed()
              ? request.asMixed()
              : body;
      out.emit(
          prefix, out.here().at(event.timeMillis()), engine, event.model(), event.worker(), body);
    }
    out.time().remember();
    return Verdict.RECORD;
  }
}
