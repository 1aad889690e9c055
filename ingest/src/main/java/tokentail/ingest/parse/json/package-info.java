/**
 * Reads JSON objects from a stream of bytes, and keeps only the values that some format asks for.
 * Prompts and keys are dropped here, before they become strings.
 *
 * <ul>
 *   <li>A <b>path</b> says where a value may be. It lists one or more <b>places</b>, which are
 *       tried in order.
 *   <li>A <b>schema</b> is the tree of all the places that some paths lead to: the allow-list.
 *   <li>A <b>tape</b> is the kept part of one document, packed into bytes. {@link
 *       tokentail.ingest.parse.json.Json} is a view of one value on it.
 * </ul>
 */
package tokentail.ingest.parse.json;
