/** Serves views of the fleet over HTTP: {@code /metrics}, the health checks and the live page. */
package tokentail.exporter.http;
