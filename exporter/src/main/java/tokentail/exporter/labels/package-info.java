/** Label names and values, made safe from text that anyone may have written. */
@NullMarked
package tokentail.exporter.labels;

import org.jspecify.annotations.NullMarked;
