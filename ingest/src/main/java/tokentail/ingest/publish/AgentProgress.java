package tokentail.ingest.publish;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import tokentail.ingest.source.StoredFormat;

/**
 * Stored with every transaction. If the connection breaks before Kafka answers commit number 9, the
 * stored {@code sequence} is 9 if it took effect, and 8 if not. A sequence that keeps rising also
 * shows a rival that the owner is alive.
 *
 * @param eventEnds by partition of the events topic, the offset after the last event that this role
 *     has committed there, in any run
 * @param rewound whether it stands for commits that {@link Rewind} undid
 */
record AgentProgress(
    String owner,
    long sequence,
    long readThroughMillis,
    long lostBytes,
    long gaps,
    boolean stopped,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<Integer, Long> eventEnds,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean rewound) {
  static final StoredFormat<AgentProgress> FORMAT =
      StoredFormat.of("progress", AgentProgress.class);
  static final AgentProgress NONE = new AgentProgress("", 0, 0, 0, 0, false, Map.of(), false);
}
