/** Serves views of the fleet over HTTP: {@code /metrics}, the health checks and the status page. */
package tokentail.exporter.http;
