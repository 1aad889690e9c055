/**
 * What happened in a set of logs. Their events are sorted by time and played through the same fleet
 * and detector as live ones, while a <b>history</b> of each server keeps what a report shows. The
 * outcome is a {@link tokentail.exporter.report.Report}, from which the text, the JSON and the HTML
 * are made.
 */
package tokentail.exporter.report;
