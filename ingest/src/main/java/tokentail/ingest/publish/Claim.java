package tokentail.ingest.publish;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import tokentail.ingest.source.StoredFormat;

/**
 * Which process fills a role on a host, and what it reads. It is the first thing each commits.
 *
 * @param sources what its source calls its logs, which only a source can interpret
 */
record Claim(String owner, List<JsonNode> sources) {
  static final StoredFormat<Claim> FORMAT = StoredFormat.of("claim", Claim.class);
}
