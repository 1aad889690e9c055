package tokentail.ingest.tail;

import java.util.List;
import tokentail.ingest.tail.find.FileSpec;

/**
 * Which files to read.
 *
 * @param descriptions sources that are not searched, but have the first say on the files that they
 *     match
 * @param maxHeldBytes how much of deleted files is kept on disk, by holding them open, until read
 */
public record TailSettings(
    List<FileSpec> sources, List<FileSpec> descriptions, int maxFiles, long maxHeldBytes) {}
