package tokentail.ingest.parse;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Shape.Part;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.engine.Writer;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;

/** One line as a shipper wrapped it. {@link LogParser#read} takes it. */
public final class Envelope {
  private static final int LONGEST_PATH = 1024;

  final String tool;

  /** As {@link Shape#sure}. */
  final boolean sure;

  final Sender sender;
  final @Nullable Writer writer;

  /** The folder of the file that gave the server its name, or else empty. */
  final String folder;

  final boolean partial;

  /** Tells apart the processes of one server whose split lines can alternate. It may be empty. */
  final String pipe;

  /** Null if the shipper has replaced the line with its fields. */
  final @Nullable Line line;

  final Json fields;

  /** {@code parts} gives each part's text, or null. */
  Envelope(
      String tool,
      boolean sure,
      Function<Part, @Nullable String> parts,
      long timeMillis,
      @Nullable Line line,
      Json fields) {
    this.tool = tool;
    this.sure = sure;
    this.line = line;
    this.fields = fields;
    String program = name(parts.apply(Part.PROGRAM));
    String server = workload(parts, program);
    String path = server.isEmpty() ? parts.apply(Part.FILE) : null;
    ShippedFile file = path == null || path.length() > LONGEST_PATH ? null : ShippedFile.of(path);
    if (file != null) {
      server = file.server();
    } else if (server.isEmpty()) {
      server = name(ShippedFile.ofTag(parts.apply(Part.TAG)));
      server = server.isEmpty() ? program : server;
    }
    folder = file == null ? "" : file.folder();
    sender = new Sender(name(server), name(parts.apply(Part.NODE)), timeMillis);
    writer = program.isEmpty() ? null : new Writer(program, pid(parts.apply(Part.PID)));
    String flag = parts.apply(Part.PARTIAL);
    pipe = name(parts.apply(Part.PIPE));
    partial =
        "P".equals(flag)
            || "line-max".equals(flag)
            || ("true".equals(flag) && !fields.get(Envelopes.LAST_PIECE).isTrue());
  }

  public Sender sender() {
    return sender;
  }

  /** Whether it is the kernel's line, which can be about any server of its node. */
  public boolean isAboutItsNode() {
    return writer != null && writer.program().equals("kernel");
  }

  /** The pod, the container or the unit. */
  private static String workload(Function<Part, @Nullable String> parts, String program) {
    String pod = name(parts.apply(Part.POD));
    String container = name(parts.apply(Part.CONTAINER));
    if (!pod.isEmpty()) {
      String namespace = name(parts.apply(Part.NAMESPACE));
      return (namespace.isEmpty() ? pod : namespace + "/" + pod)
          + (container.isEmpty() ? "" : "/" + container);
    }
    if (!container.isEmpty()) {
      return container.startsWith("/") ? container.substring(1) : container;
    }
    String subject = program.equals("systemd") ? name(parts.apply(Part.SUBJECT)) : "";
    String unit = subject.isEmpty() ? name(parts.apply(Part.UNIT)) : subject;
    // A login's scope holds whatever its user starts.
    return unit.endsWith(".scope") && !program.isEmpty() ? program : unit;
  }

  private static String name(@Nullable String text) {
    String name = Checked.text(text);
    return name == null ? "" : name.replace(ServerKey.SEPARATOR, ' ');
  }

  private static long pid(@Nullable String text) {
    return text == null ? -1 : Line.of(text).integer();
  }
}
