package tokentail.ingest.parse.engine;

/** The program that syslog or the journal names as a line's writer. Its pid is -1 if unknown. */
public record Writer(String program, long pid) {}
