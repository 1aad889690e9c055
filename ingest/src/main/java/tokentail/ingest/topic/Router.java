package tokentail.ingest.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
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

/** Hands each line of a record to the parser of the server that wrote it. */
final class Router {
  private static final byte[] NEWLINE = {'\n'};

  /** A record of this size may leave a parser much larger than it was. */
  private static final int LARGE_BYTES = 2_048;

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

  void read(Partition partition, ConsumerRecord<byte[], byte[]> record, long nowMillis) {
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
      String node = inDocument ? "" : syslog.of(bytes, at, end, time);
      if (bare == null || !node.isEmpty()) {
        bare = logs.find(partition, node, nameOf(record));
      }
      open = logs.reading(bare, record.offset(), time);
      feed(open, bytes, at, end, time);
      feed(open, NEWLINE, 0, 1, time);
    }
    if (bare != null && open != null) {
      // A restart goes on with the next record, so nothing may wait for it.
      if (open.midRecord()) {
        logs.reading(bare, record.offset(), time).endOfFile(time);
      }
      weighIfLarge(bare, record);
    }
    logs.fit();
  }

  private void read(
      Partition partition,
      ConsumerRecord<byte[], byte[]> record,
      Envelope envelope,
      ReadTime time) {
    Sender sender = envelope.sender();
    Map<String, ServerLog> onNode =
        envelope.isAboutItsNode() ? partition.logs.get(sender.node()) : null;
    if (onNode != null) {
      for (ServerLog log : onNode.values()) {
        logs.overhearing(log, record.offset(), time).read(envelope, record.offset(), time);
      }
      return;
    }
    ServerLog log =
        logs.find(
            partition, sender.node(), sender.server().isEmpty() ? nameOf(record) : sender.server());
    logs.reading(log, record.offset(), time).read(envelope, record.offset(), time);
    weighIfLarge(log, record);
  }

  private void weighIfLarge(ServerLog log, ConsumerRecord<byte[], byte[]> record) {
    if (record.serializedValueSize() >= LARGE_BYTES) {
      logs.weigh(log);
    }
  }

  private static void feed(LogParser parser, byte[] bytes, int from, int to, ReadTime time) {
    int at = from;
    while (at < to || parser.backlogged()) {
      at += parser.feed(bytes, at, to, time);
    }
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
