/**
 * The exporter: reads events from Kafka, keeps the state of the fleet, and serves it. {@link
 * tokentail.exporter.Exporter} runs the live loop.
 */
package tokentail.exporter;
