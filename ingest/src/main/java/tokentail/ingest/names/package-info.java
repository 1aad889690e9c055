/** What the path of a log says: which log it is a rotation of, and which pod wrote it. */
@NullMarked
package tokentail.ingest.names;

import org.jspecify.annotations.NullMarked;
