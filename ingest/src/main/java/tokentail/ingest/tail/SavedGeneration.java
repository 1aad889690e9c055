package tokentail.ingest.tail;

import java.nio.file.Path;
import tokentail.ingest.tail.find.FileStat;
import tokentail.ingest.tail.identify.Fingerprint;
import tokentail.ingest.tail.identify.Sighting;
import tokentail.ingest.tail.identify.TrackedGeneration;

/**
 * What is stored of a {@link TrackedGeneration}. The components' names are the stored names.
 *
 * @param stamp the file's stat when it was last seen
 * @param offset where reading goes on after a restart
 * @param drained whether the text was read to its end
 * @param missingSinceMillis 0 while some file contains the text
 */
public record SavedGeneration(
    long id,
    Fingerprint fingerprint,
    String path,
    FileStat stamp,
    long offset,
    boolean drained,
    long historyBytes,
    long missingSinceMillis) {
  /** A restart reads again from {@code resumeAt}, the start of what the parser has not finished. */
  static SavedGeneration of(TrackedGeneration generation, long resumeAt) {
    return new SavedGeneration(
        generation.id,
        generation.fingerprint(),
        generation.path().toString(),
        generation.stat(),
        resumeAt,
        generation.isDrained() && resumeAt == generation.offset(),
        generation.historyBytes,
        generation.missingSinceMillis());
  }

  TrackedGeneration restore() {
    return new TrackedGeneration(id, lastSeen(), offset, drained, historyBytes, missingSinceMillis);
  }

  Sighting lastSeen() {
    return new Sighting(fingerprint, Path.of(path), stamp);
  }
}
