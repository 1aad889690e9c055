/**
 * Advice on a server's settings. A {@link tokentail.exporter.advice.Symptoms} gathers figures from
 * its events, each {@link tokentail.exporter.advice.AdviceKind} is one rule on those, and the
 * {@link tokentail.exporter.advice.Advisor} picks what is worth saying.
 */
@NullMarked
package tokentail.exporter.advice;

import org.jspecify.annotations.NullMarked;
