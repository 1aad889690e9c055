package tokentail.ingest.scrape;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.source.SourceConfig;

/**
 * A source's {@code metrics}.
 *
 * @param ofLogs whether the source has paths, each of whose logs gives the address of its server
 */
public record ScrapeSpec(
    List<ProbeUrl> urls, SourceConfig config, boolean ofLogs, @Nullable PodWatch pods) {}
