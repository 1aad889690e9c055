/**
 * What the agent needs of a place where logs are, as Kafka Connect's {@code SourceTask} has it. To
 * add one, implement {@link tokentail.ingest.source.LogSource} and hand it to the {@code Ingester}.
 *
 * <ul>
 *   <li>A <b>log</b> is one ordered stream of lines, such as a file with its rotations. Its name is
 *       unique on its host, and the same after a restart.
 *   <li>A <b>session</b> takes one log from bytes to events. The source gives it the bytes, and a
 *       <b>cursor</b> that says where they are from.
 *   <li>A <b>position</b> is all that a source needs to go on with a log after a restart. Only the
 *       source knows what is inside. It is stored as one value or several, each in a <b>format</b>.
 *   <li>An <b>advance</b> holds the positions that go with the events given since the last one.
 *   <li>A <b>claim</b> says which logs an agent reads, so that two agents never read the same one.
 *   <li>A <b>lease</b> lets an agent store positions that belong to no host, for as long as a
 *       consumer group gives it their logs.
 *   <li>A <b>gap</b> is a place where a log lost text, or may have. <b>Lost bytes</b> are the part
 *       of the gaps that we saw but did not read. Input is <b>left out</b> when it exists but is
 *       not read, such as a file without read permission.
 * </ul>
 */
package tokentail.ingest.source;
