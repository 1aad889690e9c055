package tokentail.ingest.tail.read;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import java.util.WeakHashMap;
import tokentail.ingest.tail.identify.ArchiveContent;
import tokentail.ingest.tail.identify.Content;
import tokentail.ingest.tail.identify.Fingerprint;
import tokentail.ingest.tail.identify.TrackedGeneration;

/** Reads a generation's next buffer, and passes on the bytes that can be trusted. */
final class BufferReader {
  /** Takes bytes, and says how many of them it used. */
  @FunctionalInterface
  interface Feed {
    int accept(byte[] bytes, int from, int to, boolean more);
  }

  private final ReadContext context;
  private final Feed feed;

  /** The keys are weak, so that an entry goes when the log forgets its generation. */
  private final Map<TrackedGeneration, ZeroRuns> zeroRuns = new WeakHashMap<>(2);

  BufferReader(ReadContext context, Feed feed) {
    this.context = context;
    this.feed = feed;
  }

  /**
   * The fingerprint is checked after the read. If the file is truncated and written again just
   * before it, the buffer has another generation's bytes, and the check keeps them from the parser.
   */
  ReadOutcome read(TrackedGeneration generation) throws IOException {
    long now = context.now();
    byte[] buffer = context.buffer().array();
    Content text = requireNonNull(generation.content());
    // The buffer starts one window early, since extending the fingerprint needs those bytes.
    int from = (int) Math.min(generation.offset(), Fingerprint.WINDOW);
    long bufferOffset = generation.offset() - from;
    int available =
        text instanceof ArchiveContent archive
            ? archive.readAvailable(bufferOffset, buffer, buffer.length, from)
            : text.read(bufferOffset, buffer, buffer.length);
    if (!generation.isInPlace()) {
      return ReadOutcome.REPLACED;
    }
    int to = Math.max(from, available);
    boolean more = to == buffer.length || (text instanceof ArchiveContent && to > from);
    ReadOutcome outcome = more ? ReadOutcome.MORE : ReadOutcome.END;
    if (!(text instanceof ArchiveContent)) {
      ZeroRuns zeros = zeroRuns.computeIfAbsent(generation, unused -> new ZeroRuns());
      int written = zeros.beforeUnwritten(text, buffer, from, to, bufferOffset);
      int trusted =
          context.follows()
              ? zeros.beforeFresh(buffer, from, written, bufferOffset, generation.stat(), now)
              : written;
      outcome = trusted < written ? ReadOutcome.WAIT : written < to ? ReadOutcome.END : outcome;
      to = trusted;
    }
    int used = 0;
    if (to > from) {
      generation.cover(Fingerprint.view(buffer, bufferOffset), bufferOffset + to);
      used = feed.accept(buffer, from, to, more);
      outcome = from + used < to ? ReadOutcome.MORE : outcome;
    }
    generation.advance(used, outcome == ReadOutcome.END);
    return outcome;
  }

  /** Where the hole ends that the generation has been read into, or else less than its offset. */
  long holeEnd(TrackedGeneration generation) {
    ZeroRuns zeros = zeroRuns.get(generation);
    return zeros == null ? -1 : zeros.holeEnd(context.follows());
  }
}
