/**
 * Reads the engines' own metrics pages. {@link tokentail.ingest.scrape.ScrapeTargets} says whom to
 * ask, a {@link tokentail.ingest.scrape.MetricsPage} holds one answer, and a {@link
 * tokentail.ingest.scrape.ScrapedServer} turns two answers into events.
 */
@NullMarked
package tokentail.ingest.scrape;

import org.jspecify.annotations.NullMarked;
