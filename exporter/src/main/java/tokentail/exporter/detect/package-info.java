/**
 * The one place that decides what is wrong with a server. Start at {@link
 * tokentail.exporter.detect.Detector} for speed and load, and at {@link
 * tokentail.exporter.detect.ProcessWatch} for stalls and crashes; docs/detector.md explains the
 * method.
 *
 * <ul>
 *   <li>An <b>interval</b> is the time that one batch line or one request covers. A <b>window</b>
 *       gathers 20 to 40 busy seconds of them, and sums them up as <b>work</b>: the load, and the
 *       speed reached.
 *   <li>A worker's <b>memory</b> is the healthy work that it has done, from which its expected
 *       speed follows.
 *   <li>A <b>sign</b> is one window or minute in which something looks wrong. Enough signs in a
 *       row, a <b>streak</b>, make a <b>finding</b>. The <b>ledger</b> turns findings into
 *       incidents.
 *   <li>An <b>objective</b> is the thresholds that apply to one server.
 * </ul>
 *
 * <p>Judgements go by the lines' own time stamps, so a log gives the same incidents live and in a
 * replay. The fields of the classes that a detector holds are saved under their names.
 */
package tokentail.exporter.detect;
