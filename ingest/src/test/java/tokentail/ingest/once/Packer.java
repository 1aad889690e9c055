package tokentail.ingest.once;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Makes archives, and the folder that they would unpack to. */
final class Packer {
  private final Map<String, byte[]> members = new LinkedHashMap<>();

  static String lines(int from, int count) {
    return IntStream.range(from, from + count)
        .mapToObj(
            number ->
                "[2026-03-02 10:00:00 TP0] Decode batch. #running-req: 3, #token: "
                    + number
                    + ", token usage: 0.11, gen throughput (token/s): 4785.28, #queue-req: 0\n")
        .collect(Collectors.joining());
  }

  static byte[] compress(String method, byte[] plain) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(method, bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  Packer add(String name, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    return add(name, name.endsWith(".gz") ? compress("gz", bytes) : bytes);
  }

  Packer add(String name, byte[] bytes) {
    members.put(name, bytes);
    return this;
  }

  /** Packs as {@code zip}, {@code tar}, or either with a compression, as in {@code tar.xz}. */
  byte[] pack(String format) throws IOException {
    byte[] plain = format.startsWith("zip") ? zip() : tar();
    return format.length() == 3 ? plain : compress(format.substring(4), plain);
  }

  private byte[] tar() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes, "UTF-8")) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (var member : members.entrySet()) {
        TarArchiveEntry entry = new TarArchiveEntry(member.getKey(), true);
        entry.setSize(member.getValue().length);
        entry.setModTime(1_000_000);
        tar.putArchiveEntry(entry);
        tar.write(member.getValue());
        tar.closeArchiveEntry();
      }
      TarArchiveEntry link = new TarArchiveEntry("link.log", TarArchiveEntry.LF_SYMLINK);
      link.setLinkName("a.log");
      tar.putArchiveEntry(link);
      tar.closeArchiveEntry();
    }
    return bytes.toByteArray();
  }

  private byte[] zip() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (var member : members.entrySet()) {
        ZipEntry entry = new ZipEntry(member.getKey());
        entry.setTime(1_600_000_000_000L);
        zip.putNextEntry(entry);
        zip.write(member.getValue());
      }
    }
    return bytes.toByteArray();
  }

  void unpack(Path folder) throws IOException {
    for (var member : members.entrySet()) {
      Path file = folder.resolve(member.getKey());
      Files.createDirectories(file.getParent());
      Files.setLastModifiedTime(
          Files.write(file, member.getValue()), FileTime.fromMillis(1_000_000));
    }
  }
}
