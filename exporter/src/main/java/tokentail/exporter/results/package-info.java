/**
 * Benchmark results as a reader wants them: grouped, with their outliers and sweeps.
 *
 * <p>A <i>run</i> is one benchmark's summary. <i>Rows</i> are the records of single requests in a
 * result file; they belong to the run that follows them, or else stand for a run themselves.
 * <i>Like runs</i> have the same {@link RunKind}. A <i>sweep</i> is kinds that differ only in their
 * load.
 */
@NullMarked
package tokentail.exporter.results;

import org.jspecify.annotations.NullMarked;
