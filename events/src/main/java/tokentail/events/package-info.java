/**
 * The events that travel through Kafka, and their JSON form.
 *
 * <p>An <i>observation</i> is something that a server or a benchmark wrote: a <i>body</i>, with its
 * <i>source</i> (host, server, file and labels) and its times. A <i>heartbeat</i> is an agent's
 * sign of life.
 */
package tokentail.events;
