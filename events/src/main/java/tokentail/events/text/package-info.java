/**
 * Text helpers that all modules share: durations, globs, URLs, and wording that is safe to print.
 */
package tokentail.events.text;
