"""A smooth model of the target, and the small tree that follows it."""
