/**
 * Compares two sets of results or logs. Each is a {@link Side}. {@link Comparison} pairs what is
 * alike in them, and gives a {@link Change} for each measure of each pair.
 */
@NullMarked
package tokentail.exporter.compare;

import org.jspecify.annotations.NullMarked;
