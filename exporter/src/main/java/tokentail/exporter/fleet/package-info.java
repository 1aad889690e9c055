/**
 * The fleet's state machine: events go in, and immutable <i>views</i> and changes come out.
 *
 * <p>A <i>fleet</i> holds <i>hosts</i>, a host holds <i>servers</i>, and a server holds series for
 * each <i>model</i>. A <i>worker</i> is one scheduler of a server, such as a data-parallel rank.
 * Nothing here does I/O or reads a clock of its own, so a replay gives the same answers as live
 * export.
 */
package tokentail.exporter.fleet;
