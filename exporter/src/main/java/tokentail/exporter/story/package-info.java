/**
 * What a server did over time, kept for plots. The live page and a report draw the same {@link
 * tokentail.exporter.story.Story}, in two sizes.
 *
 * <p>A <b>sample</b> is a server's load just after one line. A <b>point</b> sums up the samples of
 * one <b>step</b> of time. Steps begin at a second, and double whenever the points run out.
 */
package tokentail.exporter.story;
