package tokentail.exporter.fleet;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/**
 * What tokens are counted from. An engine that prints both batch lines and requests tells of each
 * token twice, so once a later basis has been seen, the earlier ones are ignored.
 */
enum TokenBasis {
  @JsonEnumDefaultValue
  RESULTS,
  LOGGED_REQUESTS,
  BATCH_LINES,
  SCRAPES
}
