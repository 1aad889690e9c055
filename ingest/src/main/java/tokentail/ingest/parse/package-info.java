/**
 * Turns the bytes of one log into events. It opens no file and knows nothing of Kafka.
 *
 * <p>{@link tokentail.ingest.parse.LogParser} is the way in. {@code Framer} cuts the bytes into
 * records, {@code RecordReader} takes off their wrappers and offers them to {@code engine} and
 * {@code results}, and {@code Emitter} adds where and when they were read.
 *
 * <ul>
 *   <li>A <b>record</b> is a line of text, or a JSON object of any number of lines.
 *   <li>A <b>wrapper</b> is what Docker, journald or a launcher puts around a line. A <b>prefix</b>
 *       is a wrapper in front of it, and may name the server, as {@code llm-1 | } does.
 *   <li>An <b>envelope</b> is a shipper's JSON around a line.
 *   <li>A <b>fragment</b> is a part of a long line that a container runtime split. It is
 *       <b>held</b> until the line's last part comes.
 *   <li>A <b>stamp</b> is a time that is written in a line.
 *   <li>A file is <b>still</b> when it has stopped growing for now.
 *   <li>A <b>checkpoint</b> is an offset and the state that a new parser needs to carry on from it.
 * </ul>
 */
package tokentail.ingest.parse;
