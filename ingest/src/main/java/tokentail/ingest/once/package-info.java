/**
 * Reads everything once, for {@code parse} and {@code report}. Start at {@link
 * tokentail.ingest.once.OneOffReader}. Files on disk go through the tailer. An <b>archive</b> here
 * is a tar or zip file: a first pass lists its <b>members</b>, and a second reads them as logs.
 */
@NullMarked
package tokentail.ingest.once;

import org.jspecify.annotations.NullMarked;
