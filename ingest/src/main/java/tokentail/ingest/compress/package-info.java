/** Tells a compressed stream by its first bytes, and opens it. Start at {@link Compression}. */
@NullMarked
package tokentail.ingest.compress;

import org.jspecify.annotations.NullMarked;
