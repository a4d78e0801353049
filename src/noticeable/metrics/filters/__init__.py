"""What several metrics do to a plane: `luma`, and `separable` filtering and halving, into `planes`."""
