/**
 * Asks servers whose logs have gone quiet whether they live. Start at {@link
 * tokentail.ingest.probe.Prober}. All of it runs on the reading thread, except the network calls of
 * {@code Asker}.
 *
 * <ul>
 *   <li>A <b>question</b> is one HTTP request.
 *   <li>A <b>try</b> is the few questions that lead to one outcome.
 *   <li>A <b>finding</b> is an outcome that becomes an event. A bad one takes two tries.
 *   <li>An <b>echo</b> is a line that a question makes the server write.
 * </ul>
 */
package tokentail.ingest.probe;
