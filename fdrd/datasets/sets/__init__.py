"""One data set a file, with `TERMS` and `list_pictures`. The file's name is the value of data.name."""
