"""What runs come to: one table of figures, and the tables, sentences and charts made from it."""
