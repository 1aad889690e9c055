package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import tokentail.events.EventReader;
import tokentail.events.EventWriter;
import tokentail.events.Observation;
import tokentail.ingest.parse.own.SourceFormats;

/** A parser, the files that it reads, and all that it reported. It stands in for the tailer. */
final class Reading implements ParserSink {
  static final ObjectMapper JSON = new ObjectMapper();
  static final long NOW = Instant.parse("2026-03-20T12:00:00Z").toEpochMilli();
  static final ReadTime TIME = new ReadTime(NOW, NOW, true);

  final List<Observation> events = new ArrayList<>();
  final List<Skip> skips = new ArrayList<>();
  final List<String> advice = new ArrayList<>();
  long lines;
  long recognised;
  LogParser parser;

  private final ParserSettings settings;
  private final List<byte[]> files = new ArrayList<>();

  Reading() {
    this(
        new ParserSettings(
            "host", "server", false, Map.of(), null, ZoneOffset.UTC, 1, 0, SourceFormats.NONE));
  }

  Reading(ParserSettings settings) {
    this.settings = settings;
    parser = new LogParser(settings, this, null);
    open();
  }

  /** A parser that starts from a stored checkpoint in this file, and has read up to its end. */
  static Reading from(Checkpoint checkpoint, byte[] file) {
    Reading log = new Reading();
    log.files.set(0, file);
    log.resume(checkpoint);
    return log.stream(Arrays.copyOfRange(file, (int) checkpoint.offset(), file.length));
  }

  static Reading of(byte[] file) {
    return new Reading().append(file).end();
  }

  static Reading of(String file) {
    return of(file.getBytes(UTF_8));
  }

  Reading append(String text) {
    return append(text.getBytes(UTF_8));
  }

  Reading append(byte[] bytes) {
    byte[] old = file();
    byte[] grown = Arrays.copyOf(old, old.length + bytes.length);
    System.arraycopy(bytes, 0, grown, old.length, bytes.length);
    files.set(files.size() - 1, grown);
    return stream(bytes);
  }

  /** Feeds bytes without keeping them, so that there can be no restart. */
  Reading stream(byte[] bytes) {
    for (int at = 0; at < bytes.length || parser.backlogged(); ) {
      at += parser.feed(bytes, at, bytes.length, TIME);
    }
    return this;
  }

  Reading still() {
    parser.still(TIME);
    return this;
  }

  Reading end() {
    parser.endOfInput(TIME);
    return this;
  }

  /** Starts a new file, as after a rotation or a rewrite. */
  Reading rotate() {
    parser.endOfFile(TIME);
    open();
    return this;
  }

  /** Replaces the parser with one made from its stored checkpoint. */
  Reading restart() {
    return stream(Arrays.copyOfRange(file(), resume(), file().length));
  }

  /** As a restart, but only returns the offset to read from. */
  int resume() {
    return resume(parser.checkpoint());
  }

  private int resume(Checkpoint checkpoint) {
    try {
      parser = new LogParser(settings, this, JSON.readTree(checkpoint.state().toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (Span span : checkpoint.held()) {
      parser.recall(
          span,
          Arrays.copyOfRange(
              files.get((int) span.fileId() - 1), (int) span.from(), (int) span.to()));
    }
    parser.open(files.size(), "/log", checkpoint.offset());
    return (int) checkpoint.offset();
  }

  /** The events as JSON, less the fields that are the same in all. Each must be readable again. */
  List<String> json(String... omitted) {
    EventWriter writer = new EventWriter();
    EventReader reader = new EventReader();
    List<String> texts = new ArrayList<>();
    try {
      for (Observation event : events) {
        byte[] bytes = writer.toBytes(event);
        reader.read(bytes);
        ObjectNode node = (ObjectNode) JSON.readTree(bytes);
        texts.add(
            node.remove(List.of("v", "observed_at", "host", "file"))
                .remove(List.of(omitted))
                .toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return texts;
  }

  /** One field of every event, as text. */
  List<String> field(String name) {
    return json().stream()
        .map(
            event -> {
              try {
                return JSON.readTree(event).path(name).asText();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .toList();
  }

  @Override
  public void event(Observation event) {
    events.add(event);
  }

  @Override
  public void lines(long read, long known) {
    lines += read;
    recognised += known;
  }

  @Override
  public void skipped(Skip reason, long offset) {
    skips.add(reason);
  }

  @Override
  public void advice(String message) {
    advice.add(message);
  }

  private byte[] file() {
    return files.get(files.size() - 1);
  }

  private void open() {
    files.add(new byte[0]);
    parser.open(files.size(), "/log", 0);
  }
}
