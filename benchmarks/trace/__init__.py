"""How much of a labelled flow a trace shows, at what cost; and the fit of its weights."""
