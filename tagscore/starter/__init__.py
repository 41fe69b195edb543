"""`tagscore init`: from the first rows of some files to a config. Only this package guesses."""
