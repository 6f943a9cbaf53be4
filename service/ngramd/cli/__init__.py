"""The commands. They import the library only once run, so that --help is quick."""
