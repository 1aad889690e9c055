/**
 * The systemd journal as a source. Each {@code journal:} of the config file is one log, whose
 * position is, for each machine, a cursor and a parser's state for each unit.
 *
 * <p>{@code journalctl} is run to the journal's end again and again, and never with {@code
 * --follow}. Only its exit proves that nothing is left to read, which tells a hung server from a
 * backlog. Each run also finds the new units of a glob, and none waits on after its agent is
 * killed.
 */
@NullMarked
package tokentail.ingest.journal;

import org.jspecify.annotations.NullMarked;
