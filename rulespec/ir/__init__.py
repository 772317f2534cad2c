"""The intermediate representation: the core that every back end reads, and analyses of it."""
