package tokentail.ingest.tail.identify;

import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A file is not at the path where it was last seen, so a survey has to look for its text. */
public final class DisplacedException extends NoSuchFileException {
  DisplacedException(Path path) {
    super(path.toString());
  }
}
