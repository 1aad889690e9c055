/**
 * Finds pods by their labels, through the API server of Kubernetes. It only lists and watches pods.
 */
@NullMarked
package tokentail.ingest.pods;

import org.jspecify.annotations.NullMarked;
