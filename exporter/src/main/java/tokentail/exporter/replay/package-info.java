/**
 * Reads history from Kafka, and drives the fleet's state machine by the events' own times.
 *
 * <p>A <i>selection</i> says which events are wanted. A <i>timeline</i> is the fleet at each moment
 * of the range. Its samples go to a file, to a remote-write receiver, or to a <i>playback</i> on
 * the pages.
 */
package tokentail.exporter.replay;
