/**
 * The second step: tells files apart by their text, so that a generation is read once whether it is
 * renamed, copied or compressed. Start at {@link tokentail.ingest.tail.identify.Generations}.
 *
 * <ul>
 *   <li>A <b>fingerprint</b> is a set of checksums by which a generation's text is recognised.
 *   <li>A <b>banner</b> is what a server prints at every start, so that two generations can begin
 *       alike.
 *   <li>A <b>survey</b> compares a log's generations with its <b>candidates</b>, the files that may
 *       contain them, and returns a <b>plan</b>.
 *   <li>A generation is <b>bound</b> to the file that contains it. It has <b>vanished</b> when a
 *       survey finds no such file, and is <b>missing</b> from then on, unless its text comes back.
 *   <li>A <b>stray</b> is a log's file that was moved to another folder or an unrelated name.
 * </ul>
 */
package tokentail.ingest.tail.identify;
