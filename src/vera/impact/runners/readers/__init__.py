"""What only code can tell of a test file. Each reader corrects its `Home`, or refuses it with `None`."""
