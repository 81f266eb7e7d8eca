"""xpsim: a simulator of Optane persistent memory and of designs like it."""
