"""The quality benchmark: how well each tool ranks code for labelled questions and issues."""
