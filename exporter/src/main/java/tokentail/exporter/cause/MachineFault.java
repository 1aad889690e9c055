package tokentail.exporter.cause;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Source;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/**
 * A fault that a machine's kernel has logged.
 *
 * @param xid the number of NVIDIA's error, or 0
 */
public record MachineFault(String machine, long timeMillis, Notice.Kind kind, int xid) {
  /** A driver repeats one fault in many lines. */
  private static final long SAME_MILLIS = 60_000;

  /** Null for an event that is no such fault. */
  public static @Nullable MachineFault of(Observation event) {
    return event.body() instanceof Notice notice && notice.isAboutItsMachine()
        ? new MachineFault(
            LabelText.value(event.source().labels().getOrDefault(Source.NODE, event.host())),
            event.timeMillis(),
            notice.kind(),
            requireNonNullElse(notice.value(), 0.0).intValue())
        : null;
  }

  /** The machine that a server runs on. */
  public static String machineOf(Labels server) {
    return requireNonNullElse(server.get(Source.NODE), server.getOrEmpty("host"));
  }

  /** Adds it to a list unless it repeats a fault there, and drops the oldest past a limit. */
  public void addTo(List<MachineFault> faults, int most) {
    if (faults.stream()
        .noneMatch(
            other ->
                other.machine.equals(machine)
                    && other.kind == kind
                    && other.xid == xid
                    && Math.abs(other.timeMillis - timeMillis) < SAME_MILLIS)) {
      faults.add(this);
    }
    if (faults.size() > most) {
      faults.remove(0);
    }
  }

  /** Whether it only follows another Xid, which says more. */
  boolean isAftermath() {
    return xid == 43 || xid == 45;
  }

  /** Such as "Xid 79 (the GPU fell off the bus: reboot the machine)". */
  public String inWords() {
    if (kind != Notice.Kind.GPU_XID) {
      return kind == Notice.Kind.GPU_RESET ? "the reset of a GPU" : "a kill for want of memory";
    }
    String meaning =
        switch (xid) {
          case 13, 31 -> "usually a fault of the program on the GPU: restart it";
          case 43, 45 -> "the aftermath of another error";
          case 94 -> "a contained memory error: restart the program";
          case 48, 64, 95, 140 -> "a fault of the GPU's memory: reset the GPU";
          case 62, 109, 119, 120 -> "the GPU's firmware failed or timed out: reset the GPU";
          case 74, 144, 145, 146, 147, 148, 149, 150 -> "an NVLink error";
          case 79 -> "the GPU fell off the bus: reboot the machine";
          case 63, 92 -> "memory errors that were repaired";
          default -> "see NVIDIA's catalogue of Xid errors";
        };
    return "Xid " + xid + " (" + meaning + ")";
  }
}
