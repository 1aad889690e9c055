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
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Sender;
import tokentail.ingest.parse.SyslogNodes;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Copied;

/**
 * Hands each line of a record to the parser of the server that wrote it.
 *
 * <p>The parsers of thousands of servers do not fit the processor's cache, and fetching one takes
 * longer than parsing a line. So envelopes wait until the end of a fetch, and are then read server
 * by server, each server's in their order.
 */
final class Router {
  private static final byte[] NEWLINE = {'\n'};

  /** A record of this size may leave a parser much larger than it was. */
  private static final int LARGE_BYTES = 2_048;

  /** Envelopes wait in memory, and one record of OpenTelemetry's can hold thousands. */
  private static final int MOST_WAITING = 16_000;

  private record Writer(String node, String server) {}

  private record Waiting(Envelope envelope, long offset, ReadTime time, boolean large) {}

  private final Map<Writer, List<Waiting>> waiting = new LinkedHashMap<>();
  private int waitingCount;
  private final ServerLogs logs;
  private final String topic;
  private final ZoneId zone;
  private final Schema schema;
  private final SyslogNodes syslog;

  Router(TopicContext context, ServerLogs logs, Output out) {
    this.logs = logs;
    topic = context.spec().name();
    zone = context.spec().template().zone();
    schema = Envelopes.schemaFor(context.parserSettings(topic));
    syslog = new SyslogNodes(context.parserSettings(topic), out);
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
            logs.reading(log, line.offset(), line.time())
                .read(line.envelope(), line.offset(), line.time());
            if (line.large()) {
              logs.weigh(log);
            }
          }
          logs.fit();
        });
    waiting.clear();
    waitingCount = 0;
  }

  private void read(Partition partition, ConsumerRecord<byte[], byte[]> record, long nowMillis) {
    byte[] bytes = record.value();
    if (bytes == null) {
      return;
    }
    ReadTime time =
        new ReadTime(nowMillis, record.timestamp() > 0 ? record.timestamp() : nowMillis, false);
    // A later line of a message names no machine, and a JSON document can span lines.
    ServerLog bare = null;
    LogParser open = null;
    for (int at = startsWithBom(bytes) ? 3 : 0, end; at < bytes.length; at = end + 1) {
      end = Bytes.indexOf(bytes, at, bytes.length, '\n');
      boolean inDocument = open != null && open.midRecord();
      boolean indented = !inDocument && bytes[at] == '{' && end - at <= 2;
      List<Envelope> envelopes =
          inDocument
              ? null
              : Envelopes.open(bytes, at, indented ? bytes.length : end, zone, schema);
      if (envelopes != null) {
        envelopes.forEach(envelope -> read(partition, record, envelope, time));
        end = indented ? bytes.length : end;
        continue;
      }
      if (bare == null) {
        readWaiting(partition);
      }
      String node = inDocument ? "" : syslog.of(bytes, at, end, time);
      if (bare == null || !node.isEmpty()) {
        bare = logs.find(partition, node, nameOf(record));
      }
      open = logs.reading(bare, record.offset(), time);
      open.feedAll(bytes, at, end, time);
      open.feedAll(NEWLINE, 0, 1, time);
    }
    if (bare != null && open != null) {
      // A restart goes on with the next record, so nothing may wait for it.
      if (open.midRecord()) {
        logs.reading(bare, record.offset(), time).endOfFile(time);
      }
      if (isLarge(record)) {
        logs.weigh(bare);
      }
      logs.fit();
    }
  }

  private void read(
      Partition partition,
      ConsumerRecord<byte[], byte[]> record,
      Envelope envelope,
      ReadTime time) {
    Sender sender = envelope.sender();
    if (envelope.isAboutItsNode()) {
      readWaiting(partition);
      Map<String, ServerLog> onNode = partition.logs.get(sender.node());
      if (onNode != null) {
        for (ServerLog log : onNode.values()) {
          logs.overhearing(log, record.offset(), time).read(envelope, record.offset(), time);
        }
        logs.fit();
        return;
      }
    }
    Writer writer =
        new Writer(sender.node(), sender.server().isEmpty() ? nameOf(record) : sender.server());
    waiting
        .computeIfAbsent(writer, unused -> new ArrayList<>())
        .add(new Waiting(envelope, record.offset(), time, isLarge(record)));
    if (++waitingCount == MOST_WAITING) {
      readWaiting(partition);
    }
  }

  private static boolean isLarge(ConsumerRecord<byte[], byte[]> record) {
    return record.serializedValueSize() >= LARGE_BYTES;
  }

  private String nameOf(ConsumerRecord<byte[], byte[]> record) {
    String key = record.key() == null ? null : Copied.text(new String(record.key(), UTF_8));
    return key == null || key.isBlank() ? topic : key.replace(ServerKey.SEPARATOR, ' ');
  }

  private static boolean startsWithBom(byte[] bytes) {
    return bytes.length >= 3
        && bytes[0] == (byte) 0xEF
        && bytes[1] == (byte) 0xBB
        && bytes[2] == (byte) 0xBF;
  }
}
