package tokentail.ingest.tail;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * What all the logs of one tailer may take together.
 *
 * @param recordBytes memory for unfinished records
 */
record TailLimits(int openFiles, long recordBytes) {
  /** Half of the free descriptors are left for Kafka, the web server and folder listings. */
  static TailLimits ofThisProcess() {
    long free =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                && unix.getMaxFileDescriptorCount() > 0
            ? unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount()
            : Integer.MAX_VALUE;
    long heap = Runtime.getRuntime().maxMemory();
    return new TailLimits((int) Math.max(4, Math.min(Integer.MAX_VALUE, free / 2)), heap / 8);
  }
}
