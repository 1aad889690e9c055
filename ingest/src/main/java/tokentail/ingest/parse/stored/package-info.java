/**
 * Keeps the parser's <b>stored state</b> readable across releases. That state is the JSON object of
 * a checkpoint, which is committed to Kafka with the log's position.
 *
 * <p>Each class of the parser saves and restores its own keys. What it cannot read, it leaves out:
 * an exception would come again at every start, and stop all the logs of the host. A
 * <b>migration</b> turns the state of one version into that of the next.
 */
package tokentail.ingest.parse.stored;
