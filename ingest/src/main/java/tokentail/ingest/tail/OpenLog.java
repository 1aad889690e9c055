package tokentail.ingest.tail;

import tokentail.ingest.tail.find.Found;

/** A log that is being followed, as a scrape of the same server needs to know it. */
public record OpenLog(
    Found found, String server, boolean caughtUp, long modifiedMillis, long events) {}
