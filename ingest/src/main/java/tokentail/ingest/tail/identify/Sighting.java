package tokentail.ingest.tail.identify;

import java.nio.file.Path;
import tokentail.ingest.tail.find.FileStat;

/** A generation's text as far as it is known, and the file in which it was last seen. */
public record Sighting(Fingerprint fingerprint, Path path, FileStat stat) {}
