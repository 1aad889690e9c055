/**
 * Follows log files through rotations and restarts, and turns them into events and positions. Start
 * at {@link tokentail.ingest.tail.Tailer}.
 *
 * <p>This package has the public classes, decides when each log is looked at, and makes the
 * positions. The work is done in three steps: {@code find} finds files, {@code identify} tells them
 * apart, and {@code read} feeds their text to the parser. No step imports a later one, or this
 * package. Their classes are public only for use within the tailer.
 *
 * <ul>
 *   <li>A <b>log</b> is all that is written to one path, its <b>live path</b>, through all
 *       rotations.
 *   <li>A <b>generation</b> is a log's text between two rotations.
 *   <li>A <b>position</b> is what is stored of a log so that a restart can go on. It is
 *       <b>dormant</b> while its log is not being read.
 *   <li>A <b>turn</b> is one buffer of one log's reading.
 *   <li>A <b>held</b> file was deleted, and we keep it open to finish reading it.
 * </ul>
 *
 * <p>Two stored names differ from the words of the code: a position's {@code held} lists the
 * fragments of unfinished lines, and a generation's {@code stamp} is its file's stat.
 */
package tokentail.ingest.tail;
