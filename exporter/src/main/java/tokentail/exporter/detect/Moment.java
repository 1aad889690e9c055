package tokentail.exporter.detect;

/**
 * The clocks at one step of a detector. In a replay, all three are the events' own time.
 *
 * @param readAtMillis when the agent read the event in hand
 * @param hostMillis the time up to which the agent has read every line of the server
 * @param ownMillis the exporter's own time
 */
public record Moment(long readAtMillis, long hostMillis, long ownMillis) {}
