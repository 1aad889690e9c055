package tokentail.ingest.parse;

class EnvelopesTest {}
