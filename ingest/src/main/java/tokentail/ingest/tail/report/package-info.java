/**
 * Tells the user, by messages and meters, what the other steps read and what they could not.
 *
 * <ul>
 *   <li>A <b>gap</b> is a place where a log lost text, or may have.
 *   <li><b>Lost bytes</b> are the part of the gaps that we saw on disk but did not read.
 *   <li>Input is <b>left out</b> when it exists but is not read, such as a file without read
 *       permission.
 * </ul>
 */
package tokentail.ingest.tail.report;
