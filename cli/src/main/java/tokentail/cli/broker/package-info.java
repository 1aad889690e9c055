/** The embedded Kafka broker, and the <i>data dir</i> in which it keeps its files. */
package tokentail.cli.broker;
