package tokentail.ingest.parse;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/**
 * Where one log shipper puts a line, and what it knows of the line's writer.
 *
 * @param marks a record has this shape if it has a value at each of these
 * @param sure false if a program's own record can have these marks too
 */
record Shape(String tool, List<JsonPath> marks, Map<Part, JsonPath> parts, boolean sure) {
  /** What an envelope can say. */
  enum Part {
    LINE,
    TIME,
    NODE,
    NAMESPACE,
    POD,
    CONTAINER,
    UNIT,
    /** The unit that a line of systemd's own is about. */
    SUBJECT,
    FILE,
    /** The name of last resort. */
    TAG,
    PROGRAM,
    PID,
    /** The connection or the process through which the journal got the line. */
    PIPE,
    /** {@code P}, {@code line-max} or true, if the line goes on in the next record. */
    PARTIAL
  }

  private static final String JOURNAL =
      """
      unit _SYSTEMD_USER_UNIT|_SYSTEMD_UNIT|SYSTEMD_UNIT
      subject UNIT|USER_UNIT
      program SYSLOG_IDENTIFIER|_COMM
      pid _PID|SYSLOG_PID|PID
      pipe _STREAM_ID|STREAM_ID|_PID|PID
      """;

  private static final String JOURNAL_MARKS =
      "__CURSOR|__REALTIME_TIMESTAMP|_SYSTEMD_UNIT|SYSTEMD_UNIT|_HOSTNAME|SYSLOG_IDENTIFIER";

  private static final String JOURNAL_ENTRY =
      """
      line MESSAGE|message
      time __REALTIME_TIMESTAMP|_SOURCE_REALTIME_TIMESTAMP|date|@timestamp|time
      node _HOSTNAME|HOSTNAME|host
      container CONTAINER_NAME
      partial CONTAINER_PARTIAL_MESSAGE|_LINE_BREAK|LINE_BREAK
      """;

  private static final String FLUENT =
      """
      line log|message
      time time|date|@timestamp|timestamp
      node kubernetes.host|hostname|host|node
      namespace kubernetes.namespace_name
      pod kubernetes.pod_name
      container kubernetes.container_name|container_name
      file tailed_path|file|path|filename|filepath|file_path|log_file|source_file
      tag tag
      partial _p|logtag|partial_message
      """;

  /** The first that fits is taken. */
  static final List<Shape> ALL =
      List.of(
          of(
              "Vector",
              "source_type",
              JOURNAL
                  + """
                  line message
                  time timestamp
                  node kubernetes.pod_node_name|hostname|host
                  namespace kubernetes.pod_namespace
                  pod kubernetes.pod_name
                  container kubernetes.container_name|container_name|CONTAINER_NAME
                  file file
                  tag appname
                  partial _partial|_LINE_BREAK
                  """),
          of("journald", JOURNAL_MARKS, JOURNAL + JOURNAL_ENTRY),
          // With Fluent Bit's setting Lowercase.
          of(
              "journald",
              JOURNAL_MARKS.toLowerCase(Locale.ROOT),
              (JOURNAL + JOURNAL_ENTRY).toLowerCase(Locale.ROOT)),
          of(
              "Filebeat",
              "@timestamp @metadata.beat|agent.type|log.file.path|log.offset|input.type|host.name",
              """
              line message
              time @timestamp
              node kubernetes.node.name|host.hostname|host.name|agent.hostname|agent.name
              namespace kubernetes.namespace
              pod kubernetes.pod.name
              container kubernetes.container.name|container.name
              unit systemd.user_unit|systemd.unit
              subject journald.unit
              file log.file.path
              program log.syslog.appname|syslog.identifier|process.name
              pid process.pid
              """),
          of(
                  "logcli",
                  "line timestamp",
                  """
              line line
              time timestamp
              node labels.node_name|labels.node|labels.k8s_node_name|labels.nodename|labels.host|labels.hostname|labels.host_name
              namespace labels.namespace|labels.k8s_namespace_name
              pod labels.pod|labels.k8s_pod_name|labels.pod_name
              container labels.container|labels.k8s_container_name|labels.container_name
              unit labels.unit|labels.systemd_unit
              file labels.filename
              tag labels.instance|labels.service_name|labels.app|labels.job
              """)
              .unsure(),
          of(
              "rsyslog",
              "timereported|syslogtag|programname",
              """
              line msg|message
              time timereported|@timestamp|timestamp
              node hostname|host
              program programname|app-name
              pid procid
              """),
          of("Fluent Bit or Fluentd", "kubernetes.pod_name", FLUENT),
          of(
                  "Fluent Bit or Fluentd",
                  "message date|logtag|tag|tailed_path|container_name|path|file",
                  FLUENT)
              .unsure(),
          of("Fluent Bit or Fluentd", "log", FLUENT).unsure());

  /** Of a record that follows a time and a tag, and has no mark of its own. */
  static final Shape TAGGED = of("Fluent Bit or Fluentd", "log", FLUENT);

  /** The names of OpenTelemetry's attributes. */
  static final Map<String, Part> ATTRIBUTES =
      Map.of(
          "k8s.node.name", Part.NODE,
          "host.name", Part.NODE,
          "k8s.namespace.name", Part.NAMESPACE,
          "k8s.pod.name", Part.POD,
          "k8s.container.name", Part.CONTAINER,
          "container.name", Part.CONTAINER,
          "log.file.path", Part.FILE,
          "log.file.name", Part.FILE,
          "service.name", Part.TAG);

  /** The shape of a record, or null if it is not an envelope. */
  static @Nullable Shape of(Json record) {
    for (Shape shape : ALL) {
      if (shape.fits(record)) {
        return shape;
      }
    }
    return null;
  }

  static Stream<JsonPath> jsonPaths() {
    return ALL.stream()
        .flatMap(shape -> Stream.concat(shape.marks.stream(), shape.parts.values().stream()));
  }

  @Nullable Json get(Part part, Json record) {
    JsonPath path = parts.get(part);
    return path == null ? null : record.get(path);
  }

  private boolean fits(Json record) {
    for (int i = 0; i < marks.size(); i++) {
      if (!record.has(marks.get(i))) {
        return false;
      }
    }
    Json line = get(Part.LINE, record);
    return sure || (line != null && line.isString());
  }

  private static Shape of(String tool, String marks, String table) {
    Map<Part, JsonPath> parts = new EnumMap<>(Part.class);
    for (String row : table.split("\n", 0)) {
      int gap = row.indexOf(' ');
      Part part = Part.valueOf(row.substring(0, gap).toUpperCase(Locale.ROOT));
      JsonPath.Keep keep = part == Part.LINE ? JsonPath.Keep.MESSAGE : JsonPath.Keep.NAME;
      parts.put(part, JsonPath.of(row.substring(gap + 1), keep));
    }
    return new Shape(tool, Stream.of(marks.split(" ", 0)).map(JsonPath::of).toList(), parts, true);
  }

  private Shape unsure() {
    return new Shape(tool, marks, parts, false);
  }
}
