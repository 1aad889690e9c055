package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A folder of real journal files, written by systemd-journal-remote. */
final class Journal {
  final Path folder;
  private final Path writer = Programs.require("systemd-journal-remote");
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private long micros = System.currentTimeMillis() * 1000 - 60_000_000;
  private long entries;
  private String machine = "gpu7";

  Journal(Path parent) throws IOException {
    Programs.require("journalctl");
    folder = Files.createDirectory(parent.resolve("journal"));
  }

  /** Moves the time of the entries that follow. */
  Journal skip(Duration time) {
    micros += time.toMillis() * 1000;
    return this;
  }

  /** Adds the entries of a file in the journal's export format. */
  Journal exported(Path file) throws IOException {
    pending.writeBytes(Files.readAllBytes(file));
    entries += Files.readAllLines(file).size();
    return this;
  }

  /** Names the machine of the entries that follow. */
  Journal on(String name) {
    machine = name;
    return this;
  }

  /** The start of a line, as journald stores it when the line is over its LineMax. */
  Journal piece(String unit, String text) {
    return entry(
        "_SYSTEMD_UNIT=" + unit + "\nSYSLOG_IDENTIFIER=python3\n_PID=22\n_LINE_BREAK=line-max",
        text.getBytes(UTF_8));
  }

  Journal lines(String unit, String text) {
    text.lines().forEach(line -> message(unit, line.getBytes(UTF_8)));
    return this;
  }

  Journal message(String unit, byte[] message) {
    return entry("_SYSTEMD_UNIT=" + unit + "\nSYSLOG_IDENTIFIER=python3\n_PID=22", message);
  }

  Journal systemdSays(String unit, String message) {
    return entry(
        "_SYSTEMD_UNIT=init.scope\nUNIT=" + unit + "\nSYSLOG_IDENTIFIER=systemd\n_PID=1",
        (unit + ": " + message).getBytes(UTF_8));
  }

  private Journal entry(String fields, byte[] message) {
    pending.writeBytes(
        ("__REALTIME_TIMESTAMP="
                + ++micros
                + "\n__MONOTONIC_TIMESTAMP="
                + ++entries
                + "\n_BOOT_ID=0123456789abcdef0123456789abcde"
                + (machine.equals("gpu7") ? "f" : "0")
                + "\n_HOSTNAME="
                + machine
                + "\n"
                + fields
                + "\nMESSAGE\n")
            .getBytes(UTF_8));
    pending.writeBytes(
        ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(message.length).array());
    pending.writeBytes(message);
    pending.writeBytes(new byte[] {'\n', '\n'});
    return this;
  }

  /** Appends the entries so far to a file, and returns it. */
  Path write(String name) throws IOException, InterruptedException {
    Path export = Files.write(folder.resolveSibling("export"), pending.toByteArray());
    pending.reset();
    Path file = folder.resolve(name + ".journal");
    Process process =
        new ProcessBuilder(writer.toString(), "--output=" + file, export.toString())
            .redirectErrorStream(true)
            .start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), said);
    return file;
  }
}
