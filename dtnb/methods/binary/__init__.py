"""Trees of binary splits that lower impurity: CART and SLIQ."""
