/**
 * The user's own record formats. A <em>notation</em> (JSON, logfmt or a pattern) finds the values
 * of a line by <em>key</em>. A format's <em>picks</em> say which key fills which <em>target</em>, a
 * field of an event, and its <em>conditions</em> select lines and tell failures. No other value
 * leaves this package, and it stores nothing.
 */
@NullMarked
package tokentail.ingest.parse.own;

import org.jspecify.annotations.NullMarked;
