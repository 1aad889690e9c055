/** Rules for showing text that came from logs. They are shared by the modules, and not offered. */
package tokentail.events.text;
