package tokentail.exporter.consume;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Values by key that outlive the process, and that another exporter can take over. One thread at a
 * time may write.
 */
public interface StateRecords extends AutoCloseable {
  /** The values whose keys begin with one of these. */
  Map<String, byte[]> read(List<String> prefixes);

  /** Returns once all are stored. */
  void write(Map<String, byte[]> records);

  void delete(Collection<String> keys);

  @Override
  void close();
}
