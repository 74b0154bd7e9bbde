"""What a careful analyst would make of a column that its file describes badly."""
