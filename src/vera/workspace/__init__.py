"""Which repositories a call means, keeping them fresh, and what of them passes its filters."""
