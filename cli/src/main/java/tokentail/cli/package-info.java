/**
 * The commands. They read options and the config file, and wire the other modules together by hand.
 */
package tokentail.cli;
