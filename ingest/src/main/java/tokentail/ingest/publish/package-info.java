/**
 * Commits a source's events and positions to Kafka in one transaction, so that no crash can
 * separate them. Only {@code Rewind} looks inside a position. Start with {@link
 * tokentail.ingest.publish.Committer}.
 *
 * <ul>
 *   <li>A <b>role</b> is one of the two writers that a host can have at once: the agent that
 *       follows, and {@code ingest --once}. The holder of the other role is the <b>rival</b>.
 *   <li>A <b>session</b> is one process's time in a role. It begins by storing a <b>claim</b>,
 *       which says who it is and what it reads, and stores its <b>progress</b> with every
 *       transaction.
 *   <li>A process is <b>fenced</b> when another takes its role: Kafka rejects its later writes.
 *   <li>A <b>refusal</b> is Kafka's answer that it will not store some record, such as one that is
 *       too large. That record's log is then <b>blocked</b>, and the other logs go on.
 *   <li>A <b>share</b> is the events and the position of one log, apart from the rest of a batch.
 * </ul>
 */
package tokentail.ingest.publish;
