package tokentail.cli;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import tokentail.events.Event;
import tokentail.events.EventWriter;
import tokentail.events.Relay;

/**
 * Writes events as JSON Lines, encoding batches on a second thread while the next are parsed. A
 * failed write comes back as an {@link UncheckedIOException} from a later call.
 */
final class EventPrinter implements AutoCloseable {
  private final Relay<Event> relay = new Relay<>("printer", this::write);
  private final EventWriter writer = new EventWriter();
  private final OutputStream out;

  EventPrinter(OutputStream out) {
    this.out = new BufferedOutputStream(out, 256 << 10);
  }

  void print(Event event) {
    relay.add(event);
  }

  /** Starts to write what has been printed. */
  void send() {
    relay.send();
  }

  private void write(List<Event> events) {
    try {
      for (Event event : events) {
        writer.writeLine(event, out);
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    relay.close();
  }
}
