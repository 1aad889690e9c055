/**
 * Reads words, numbers and times from a line's bytes, without making a string of the line.
 *
 * <ul>
 *   <li>A <b>line</b> is a range of bytes with a position. To <b>skip</b> a text is to move past it
 *       if it comes next.
 *   <li>A line <b>may be cut</b> while its newline has not been seen.
 *   <li>A <b>stamp</b> is a time that is written in a line. Of several, the one with the most
 *       <b>trust</b> is the event's time.
 *   <li>A value is <b>copied</b> when it goes from the input into an event, and is checked on the
 *       way.
 * </ul>
 */
package tokentail.ingest.parse.text;
