package tokentail.ingest.source;

import java.util.SortedMap;

/** What earlier runs on this host committed. */
public interface StoredPositions {
  /**
   * The values of one format by the name of their log, migrated to the format's current version.
   * Each format can be taken once, so that the stored bytes do not stay in memory.
   *
   * @throws tokentail.events.Failure if one cannot be read
   */
  <T> SortedMap<String, T> take(StoredFormat<T> format);
}
