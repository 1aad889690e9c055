/** How to reach Kafka: making clients, naming and creating topics, and explaining errors. */
package tokentail.events.kafka;
