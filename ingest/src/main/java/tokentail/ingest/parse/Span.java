package tokentail.ingest.parse;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * Where a piece of a split line can be read again.
 *
 * @param fileId which of a log's files has the record, or in a topic, the record's offset
 * @param envelope which of the record's envelopes has the piece, from 0
 * @param piece which of that envelope's pieces it is, from 0
 */
public record Span(
    long fileId,
    long from,
    long to,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int envelope,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int piece) {
  /** The first piece in these bytes, which is usually the only one. */
  public Span(long fileId, long from, long to) {
    this(fileId, from, to, 0, 0);
  }
}
