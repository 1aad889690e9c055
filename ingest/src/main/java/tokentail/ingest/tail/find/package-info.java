/**
 * The first step: finds the logs that the user's paths lead to, and names their servers. It goes by
 * names and stats, and reads no file. Start at {@link tokentail.ingest.tail.find.Discovery}.
 *
 * <ul>
 *   <li>A <b>stat</b> is a file's key (device and inode), size and modification time.
 *   <li>A <b>family</b> is the files of a folder that share a <b>live name</b>: {@code app.log},
 *       {@code app.log.1} and {@code app.log.2.gz}.
 *   <li><b>Via</b> is the path that matched a pattern. It may go through links, unlike the live
 *       path.
 *   <li>A <b>round</b> is a span in which all logs share one listing of each folder.
 * </ul>
 */
package tokentail.ingest.tail.find;
