package tokentail.exporter.replay;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import tokentail.events.Event;
import tokentail.events.EventWriter;
import tokentail.events.Relay;

/**
 * Writes replayed events as JSON Lines, on a second thread while the next are fetched and decoded.
 * A failed write comes back as an {@link UncheckedIOException} from a later call.
 */
final class EventLines implements AutoCloseable {
  /** A record can be megabytes long, so a count alone would not bound what waits to be written. */
  private static final int BATCH_BYTES = 256 << 10;

  @SuppressWarnings("ArrayRecordComponent") // Items are never compared.
  private record Item(Event event, byte[] json) {}

  private final Relay<Item> relay = new Relay<>("printer", this::write);
  private final EventWriter writer = new EventWriter();
  private final OutputStream out;
  private final boolean changed;
  private long batchBytes;

  /** If the events are {@code changed} from what their records say, they are encoded anew. */
  EventLines(OutputStream out, boolean changed) {
    this.out = out;
    this.changed = changed;
  }

  void add(Event event, byte[] json) {
    relay.add(new Item(event, json));
    batchBytes += json.length;
    if (batchBytes >= BATCH_BYTES) {
      batchBytes = 0;
      relay.send();
    }
  }

  private void write(List<Item> items) {
    try {
      for (Item item : items) {
        // The record itself keeps the fields that a later release added.
        out.write(!changed && isOneLine(item.json) ? item.json : writer.toBytes(item.event));
        out.write('\n');
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isOneLine(byte[] json) {
    for (byte b : json) {
      if (b >= 0 && b < ' ') {
        return false;
      }
    }
    return json[0] == '{';
  }

  @Override
  public void close() {
    relay.close();
  }
}
