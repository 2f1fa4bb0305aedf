"""The command line. Commands import the heavy parts when they run, so that it starts quickly."""
