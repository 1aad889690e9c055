package tokentail.exporter.consume;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import tokentail.exporter.fleet.Fleet;

/** One record of the state topic: a slice of a gzipped snapshot, well within Kafka's 1 MB. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SnapshotPart(
    int v,
    String id,
    int part,
    int parts,
    long offset,
    long savedAtMillis,
    int partitionCount,
    byte[] data) {
  private static final int MAX_DATA_BYTES = 256 << 10;
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  static List<SnapshotPart> split(Snapshot snapshot, String id) {
    byte[] bytes = snapshot.gzipped();
    int count = (bytes.length - 1) / MAX_DATA_BYTES + 1;
    List<SnapshotPart> parts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      byte[] data =
          Arrays.copyOfRange(
              bytes, i * MAX_DATA_BYTES, Math.min(bytes.length, (i + 1) * MAX_DATA_BYTES));
      parts.add(
          new SnapshotPart(
              snapshot.version(),
              id,
              i,
              count,
              snapshot.offset(),
              snapshot.savedAtMillis(),
              snapshot.partitionCount(),
              data));
    }
    return parts;
  }

  /** Puts all the parts of one snapshot together. Gzip's checksum vouches for the result. */
  static Snapshot join(int partition, List<SnapshotPart> parts) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    parts.stream()
        .sorted(Comparator.comparingInt(SnapshotPart::part))
        .forEach(part -> packed.writeBytes(part.data));
    SnapshotPart any = parts.get(0);
    Snapshot snapshot =
        new Snapshot(
            partition,
            any.offset,
            any.savedAtMillis,
            any.partitionCount,
            any.v,
            packed.toByteArray());
    try (InputStream json = snapshot.open()) {
      json.transferTo(OutputStream.nullOutputStream());
    }
    return snapshot;
  }

  byte[] toJson() {
    try {
      return JSON.writeValueAsBytes(this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether a later release wrote this record, whatever else it may have changed in its shape. */
  static boolean isFromLaterRelease(byte[] json) throws IOException {
    Version stored = JSON.readValue(json, Version.class);
    return stored != null && stored.v > Fleet.stateVersion();
  }

  private record Version(int v) {}

  static SnapshotPart fromJson(byte[] json) throws IOException {
    SnapshotPart part = JSON.readValue(json, SnapshotPart.class);
    if (part == null
        || part.v < 1
        || part.v > Fleet.stateVersion()
        || part.id == null
        || part.data == null
        || part.offset < 0) {
      throw new IOException("not a saved state that this release can read");
    }
    return part;
  }
}
