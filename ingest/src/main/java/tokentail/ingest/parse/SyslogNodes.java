package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.node.MissingNode;
import tokentail.ingest.parse.text.Line;

/** Tells which machine a line of syslog text is from, so that each can have its own parser. */
public final class SyslogNodes {
  private final Emitter out;
  private final Prefixes prefixes;

  public SyslogNodes(ParserSettings settings) {
    out = new Emitter(settings, ParserSink.NONE, MissingNode.getInstance());
    prefixes = new Prefixes(out, wrapper -> {});
  }

  /** Empty if the line names none. */
  public String of(byte[] bytes, int from, int to, ReadTime time) {
    out.reading(time);
    out.begin(0);
    prefixes.syslog.forgetWriter();
    prefixes.strip(new Line(bytes, from, to, false));
    return prefixes.syslog.node();
  }
}
