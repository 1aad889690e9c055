/**
 * Reads what benchmark tools write, as JSON objects or rows of CSV.
 *
 * <ul>
 *   <li>A <b>result</b> is one event from such a file: a request, or the summary of a <b>run</b>.
 *   <li>A <b>mapping</b> says how to recognise a tool's object, and which key fills which field.
 *       Its <b>parts</b> are objects within it that give results of their own. {@code Formats}
 *       lists the mappings.
 *   <li>A <b>rewrite</b> is a new version of a file, in which a tool repeats its old results and
 *       adds new ones.
 *   <li>A result's <b>identity</b> is the checksum by which it is known again in a rewrite.
 * </ul>
 */
package tokentail.ingest.parse.results;
