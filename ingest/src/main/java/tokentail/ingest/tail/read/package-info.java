/**
 * The third step: feeds a log's generations to its parser, oldest first, and passes the events on.
 * Start at {@link tokentail.ingest.tail.read.LogReader}.
 *
 * <ul>
 *   <li>A file is <b>still</b> when it has not changed for 5 s.
 *   <li>A <b>fragment</b> is a piece of a long line that a container runtime has split.
 *   <li>A <b>hole</b> is a run of NUL bytes that will never become data.
 *   <li><b>Backfill</b> marks an event as history instead of news.
 *   <li>The <b>read-through</b> time is the time before which every line has been parsed.
 * </ul>
 */
package tokentail.ingest.tail.read;
