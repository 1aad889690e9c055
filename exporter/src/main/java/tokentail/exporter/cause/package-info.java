/**
 * Finds the likely common cause of incidents: a new version, a machine, or a model. It states
 * coincidences, and decides nothing about what is wrong.
 */
@NullMarked
package tokentail.exporter.cause;

import org.jspecify.annotations.NullMarked;
