package tokentail.cli;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds the outside programs that some tests need. */
public final class Programs {
  private Programs() {}

  /** The program's path. Without it the test is skipped, or fails under CI=true. */
  public static Path require(String name) {
    for (String folder :
        (System.getenv("PATH") + ":/usr/sbin:/lib/systemd").split(File.pathSeparator, -1)) {
      Path program = Path.of(folder, name);
      if (Files.isRegularFile(program) && Files.isExecutable(program)) {
        return program;
      }
    }
    String reason = name + " is not on the PATH";
    return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
  }
}
