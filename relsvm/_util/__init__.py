"""Tools that know nothing of trees."""
