package tokentail.exporter.replay;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiskSorterTest {
  /**
   * The sizes give no file, a few, and more than may be open at once. The keys come in any order,
   * in nearly their own, and in their own.
   */
  @ParameterizedTest
  @CsvSource({"1000000, 256", "50000, 256", "500, 256", "50000, 3", "500, 3", "500, 1"})
  void sortsByUnsignedKeyAndKeepsTheOrderOfEquals(long memoryBytes, int disorder) {
    Random random = new Random(memoryBytes);
    List<List<Integer>> expected = new ArrayList<>();
    List<List<Integer>> sorted = new ArrayList<>();
    try (DiskSorter sorter = new DiskSorter(memoryBytes)) {
      for (int i = 0; i < 4000; i++) {
        int key = (i / 20 + random.nextInt(disorder)) % 256;
        expected.add(List.of(key, i));
        sorter.add(new byte[] {(byte) key}, ByteBuffer.allocate(4).putInt(i).array());
      }
      sorter
          .sorted()
          .forEachRemaining(
              entry ->
                  sorted.add(
                      List.of(entry.key()[0] & 0xff, ByteBuffer.wrap(entry.value()).getInt())));
    }

    expected.sort(Comparator.comparing(pair -> pair.get(0)));
    assertEquals(expected, sorted);
  }
}
