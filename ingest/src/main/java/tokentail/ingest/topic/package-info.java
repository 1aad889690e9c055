/**
 * A Kafka topic of log lines as a source. Start with {@link tokentail.ingest.topic.TopicSource}.
 *
 * <p>A {@code Feeder} thread does all the talking to Kafka: it keeps the agent's {@code Membership}
 * of the group that splits the partitions, and fetches their records. The {@code TopicReader}
 * parses those on the agent's own thread. Each partition is one log, with a parser for each server
 * in it.
 *
 * <ul>
 *   <li>A <b>term</b> is the time of one lease. It begins with the stored positions of the agent's
 *       partitions, and nothing in memory outlives it.
 *   <li>A <b>shipper</b> is the program that puts one node's lines on the topic.
 * </ul>
 */
package tokentail.ingest.topic;
