"""One frozen expert a file, as `EXPERT`. The file's name goes in experts.joined."""
