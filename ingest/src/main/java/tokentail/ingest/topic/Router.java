package tokentail.ingest.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tokentail.ingest.parse.Envelope;
import tokentail.ingest.parse.Envelopes;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Sender;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.parse.Span;
import tokentail.ingest.parse.SyslogNodes;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.source.LogSession;

/**
 * Hands each line of a record to the parser of the server that wrote it.
 *
 * <p>The parsers of thousands of servers do not fit the processor's cache, and fetching one takes
 * longer than parsing a line. So envelopes wait until the end of a fetch, and are then read server
 * by server, each server's in their order.
 */
final class Router {

  /** A record of this size may leave a parser much larger than it was. */
  private static final int LARGE_BYTES = 2_048;

  /** Envelopes wait in memory, and one record of OpenTelemetry's can hold thousands. */
  private static final int MOST_WAITING = 16_000;

  private record Writer(String node, String server) {}

  private record Waiting(
      Envelope envelope, Span origin, ConsumerRecord<byte[], byte[]> record, ReadTime time) {}

  private final Map<Writer, List<Waiting>> waiting = new LinkedHashMap<>();
  private int waitingCount;
  private final ServerLogs logs;
  private final TopicEvents out;
  private final Keying keying;
  private final String topic;
  private final ZoneId zone;
  private final Schema schema;
  private final SyslogNodes syslog;

  Router(TopicContext context, ServerLogs logs, TopicEvents out, Keying keying) {
    this.logs = logs;
    this.out = out;
    this.keying = keying;
    topic = context.spec().name();
    zone = context.spec().config().zone();
    schema = Envelopes.schemaFor(context.parserSettings(topic));
    syslog = new SyslogNodes(context.parserSettings(topic));
  }

  void read(Partition partition, List<ConsumerRecord<byte[], byte[]>> records, long nowMillis) {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      read(partition, record, nowMillis);
      partition.moveTo(record.offset() + 1);
    }
    readWaiting(partition);
  }

  private void readWaiting(Partition partition) {
    if (waitingCount == 0) {
      return;
    }
    waiting.forEach(
        (writer, lines) -> {
          ServerLog log = logs.find(partition, writer.node(), writer.server());
          for (Waiting line : lines) {
            long before = out.given();
            logs.reading(log, line.record().offset(), line.time())
                .read(line.envelope(), line.origin());
            after(log, line.record(), before);
          }
          logs.fit();
        });
    waiting.clear();
    waitingCount = 0;
  }

  private void read(Partition partition, ConsumerRecord<byte[], byte[]> record, long nowMillis) {
    byte[] bytes = record.value();
    if (bytes == null) {
      if (LargeRecords.isStandIn(record)) {
        out.skipped(Skip.RECORD_TOO_LARGE, partition, record.offset());
      }
      return;
    }
    ReadTime time =
        new ReadTime(nowMillis, record.timestamp() > 0 ? record.timestamp() : nowMillis, false);
    if (bytes.length > 0
        && bytes[0] == '\n'
        && readEnvelopes(partition, record, 0, bytes.length, time)) {
      return;
    }
    if (Envelopes.isBinary(bytes)) {
      out.skipped(Skip.MALFORMED, partition, record.offset());
      return;
    }
    // A later line of a message names no machine, and a JSON document can span lines.
    ServerLog bare = null;
    LogSession open = null;
    long before = 0;
    Line text = new Line(bytes, 0, bytes.length, false);
    text.skipByteOrderMark();
    for (int at = text.at(), end; at < bytes.length; at = end + 1) {
      end = Bytes.indexOf(bytes, at, bytes.length, '\n');
      boolean inDocument = open != null && open.parser().midRecord();
      boolean indented = !inDocument && bytes[at] == '{' && end - at <= 2;
      if (!inDocument
          && readEnvelopes(partition, record, at, indented ? bytes.length : end, time)) {
        end = indented ? bytes.length : end;
        continue;
      }
      if (bare == null) {
        readWaiting(partition);
        before = out.given();
      }
      String node = inDocument ? "" : syslog.of(bytes, at, end, time);
      if (bare == null || !node.isEmpty()) {
        bare = logs.find(partition, node, nameOf(record));
      }
      open = logs.reading(bare, record.offset(), time);
      open.read(bytes, new Span(record.offset(), at, end));
    }
    if (bare != null && open != null) {
      // After a restart, reading goes on with the next record. So an unfinished document ends with
      // its record, and does not wait for the next.
      if (open.parser().midRecord()) {
        logs.reading(bare, record.offset(), time).endOfFile();
      }
      after(bare, record, before);
      logs.fit();
    }
  }

  /**
   * Takes note of a record that the log's parser has read, before which so many events were given.
   */
  private void after(ServerLog log, ConsumerRecord<byte[], byte[]> record, long eventsBefore) {
    if (out.given() > eventsBefore) {
      keying.saw(log, record.key());
    }
    if (record.serializedValueSize() >= LARGE_BYTES) {
      logs.weigh(log);
    }
  }

  /** Returns false if this part of the record is a bare line. */
  private boolean readEnvelopes(
      Partition partition, ConsumerRecord<byte[], byte[]> record, int from, int to, ReadTime time) {
    List<Envelope> envelopes = Envelopes.open(record.value(), from, to, zone, schema);
    for (int n = 0; envelopes != null && n < envelopes.size(); n++) {
      route(
          partition,
          new Waiting(envelopes.get(n), new Span(record.offset(), from, to, n, 0), record, time));
    }
    return envelopes != null;
  }

  private void route(Partition partition, Waiting line) {
    Envelope envelope = line.envelope();
    Sender sender = envelope.sender();
    if (envelope.isAboutItsNode()) {
      readWaiting(partition);
      Map<String, ServerLog> onNode = partition.logs.get(sender.node());
      if (onNode != null) {
        for (ServerLog log : onNode.values()) {
          logs.overhearing(log, line.record().offset(), line.time()).read(envelope, line.origin());
        }
        logs.fit();
        return;
      }
    }
    Writer writer =
        new Writer(
            sender.node(), sender.server().isEmpty() ? nameOf(line.record()) : sender.server());
    waiting.computeIfAbsent(writer, unused -> new ArrayList<>()).add(line);
    if (++waitingCount == MOST_WAITING) {
      readWaiting(partition);
    }
  }

  private String nameOf(ConsumerRecord<byte[], byte[]> record) {
    String key = record.key() == null ? null : Checked.text(new String(record.key(), UTF_8));
    return key == null || key.isBlank() ? topic : key.replace(ServerKey.SEPARATOR, ' ');
  }
}
