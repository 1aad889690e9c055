/**
 * Reads the lines of LLM servers, and follows each server's life.
 *
 * <ul>
 *   <li>An <b>engine</b> is a kind of server, such as vLLM, and the class that reads its lines.
 *   <li>A <b>server</b> is one running engine. A log has several if its lines' prefixes name
 *       several.
 *   <li>A <b>worker</b> is a part of a server that has a queue of its own, such as a DP rank.
 *   <li>An engine's <b>envelope</b>, unlike a shipper's, is what its own logger puts before a
 *       message: a time, a level.
 *   <li>A crash's <b>cause</b> is its reason and its detail.
 *   <li>A <b>verdict</b> is an engine's answer to a line: not mine, mine but of no use, or a
 *       record.
 * </ul>
 */
package tokentail.ingest.parse.engine;
