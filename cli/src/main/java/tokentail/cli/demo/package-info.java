/** A simulated fleet that writes real-looking logs, with incidents at known times. */
package tokentail.cli.demo;
