package tokentail.exporter.detect;

import java.util.Map;

/**
 * A judgement that something is wrong.
 *
 * @param onset its first sign
 * @param summary one plain sentence, with no text from the log
 * @param figures the numbers in the summary, by name
 */
public record Finding(Place onset, String summary, Map<String, Double> figures) {}
