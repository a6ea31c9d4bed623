"""A flow as one answer: ranking proposes its functions, and the graph joins them."""
