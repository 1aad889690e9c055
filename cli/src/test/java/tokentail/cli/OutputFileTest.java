package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.Failure;

class OutputFileTest {
  private static final OutputFile.Content NEW = out -> out.write("new".getBytes(UTF_8));

  @TempDir Path folder;

  private List<Path> files() throws IOException {
    try (var files = Files.list(folder)) {
      return files.toList();
    }
  }

  @Test
  void replacesAFileOnlyWhenWholeAndKeepsItsMode() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "earlier");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    OutputFile.write(
        file,
        OutputStream.nullOutputStream(),
        out -> {
          NEW.writeTo(out);
          out.flush();
          assertEquals("earlier", Files.readString(file));
        });

    assertEquals("new", Files.readString(file));
    assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    assertEquals(List.of(file), files());
  }

  @Test
  void aFailureLeavesTheFolderAsItWas() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "earlier");
    OutputFile.Content failing =
        out -> {
          NEW.writeTo(out);
          throw new IOException("No space left on device");
        };

    assertThrows(
        Failure.class, () -> OutputFile.write(file, OutputStream.nullOutputStream(), failing));
    assertThrows(
        Failure.class,
        () -> OutputFile.write(folder.resolve("other"), OutputStream.nullOutputStream(), failing));
    assertEquals("earlier", Files.readString(file));
    assertEquals(List.of(file), files());
  }

  @Test
  void writesThroughASymlinkWhetherOrNotItsFileExists() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("latest"), Path.of("out"));
    OutputFile.write(link, OutputStream.nullOutputStream(), out -> out.write('x'));
    OutputFile.write(link, OutputStream.nullOutputStream(), NEW);

    assertTrue(Files.isSymbolicLink(link));
    assertEquals("new", Files.readString(folder.resolve("out")));
  }

  @Test
  void writesIntoAPipe() throws Exception {
    Path pipe = folder.resolve("pipe");
    new ProcessBuilder(Programs.require("mkfifo").toString(), pipe.toString()).start().waitFor();
    Process reader = new ProcessBuilder("cat", pipe.toString()).start();
    try {
      OutputFile.write(pipe, OutputStream.nullOutputStream(), NEW);

      assertFalse(Files.isRegularFile(pipe));
      assertEquals("new", new String(reader.getInputStream().readAllBytes(), UTF_8));
    } finally {
      reader.destroy();
    }
  }

  @Test
  void namesAPlaceThatCannotBeWritten() {
    for (Path place : List.of(folder, folder.resolve("missing/out"))) {
      String message =
          assertThrows(
                  Failure.class,
                  () -> OutputFile.write(place, OutputStream.nullOutputStream(), NEW))
              .getMessage();
      assertTrue(message.startsWith("cannot write to " + place + " ("), message);
    }
  }
}
