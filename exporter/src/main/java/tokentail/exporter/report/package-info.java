/**
 * What happened in a set of logs. Their events are sorted by time and played through the same fleet
 * and detector as live ones, while a <b>record</b> for each server keeps what a report shows. The
 * outcome is one JSON object, from which the text and the HTML are both made.
 */
package tokentail.exporter.report;
