"""The layouts of answer files. Each turns a `Table` into rows of our own answers table."""
