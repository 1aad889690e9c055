package tokentail.ingest.parse.engine;

import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.events.Notice;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.Months;

/**
 * The kernel's lines on a fault that can hit any server of its machine.
 *
 * <pre>
 * NVRM: Xid (PCI:0000:05:00): 79, pid=812, name=python3, GPU has fallen off the bus.
 * amdgpu 0000:06:00.0: amdgpu: GPU reset begin!
 * Out of memory: Killed process 812 (python3) total-vm:9000kB
 * </pre>
 */
final class KernelFaults {
  private static final Pattern FAULT =
      Pattern.compile(
          "(?:\\[ *\\d+\\.\\d+] *)?(?:NVRM: Xid \\([^)]{1,40}\\): (\\d{1,4})\\b|(amdgpu [^!]{0,60}GPU reset begin)|(?:Memory cgroup o|O)ut of memory: Killed process )");

  /** How {@code dmesg -T} begins a line. */
  private static final Pattern DMESG =
      Pattern.compile("\\[\\w{3} (\\w{3}) +(\\d\\d?) (\\d\\d):(\\d\\d):(\\d\\d) (\\d{4})] ");

  private KernelFaults() {}

  /** Reads a message that is known to be the kernel's. Returns whether it told of a fault. */
  static boolean read(Line line, String key, EngineOutput out) {
    Matcher fault = FAULT.matcher(line.excerpt());
    if (!fault.lookingAt()) {
      return false;
    }
    Notice notice =
        fault.group(1) != null
            ? new Notice(Notice.Kind.GPU_XID, Double.valueOf(fault.group(1)), null)
            : new Notice(fault.group(2) != null ? Notice.Kind.GPU_RESET : Notice.Kind.OOM_KILL);
    out.emit(key, out.here(), null, null, null, notice);
    return true;
  }

  /** Reads a line of {@code dmesg}, in a file that has no server. */
  static boolean readDmesg(Line line, String key, EngineOutput out) {
    if (!line.contains("NVRM: Xid")
        && !line.contains("GPU reset begin")
        && !line.contains("Killed process")) {
      return false;
    }
    Matcher stamp = DMESG.matcher(line.excerpt());
    LineTime time = out.time();
    int month = stamp.lookingAt() ? Months.of(stamp.group(1)) : Months.UNKNOWN;
    if (month != Months.UNKNOWN) {
      IntUnaryOperator part = group -> Integer.parseInt(stamp.group(group));
      time.offer(
          LineTime.Trust.LINE,
          time.dates()
              .local(
                  part.applyAsInt(6),
                  month,
                  part.applyAsInt(2),
                  1000L
                      * (3600L * part.applyAsInt(3)
                          + 60L * part.applyAsInt(4)
                          + part.applyAsInt(5))));
      line.moveTo(line.at() + stamp.end());
    } else if (time.trust() == LineTime.Trust.UNKNOWN && time.isCatchingUp()) {
      out.advise(
          "the kernel's lines have no date here, so its faults are left out: use dmesg -T, or journalctl -k");
      return false;
    }
    return read(line, key, out);
  }
}
