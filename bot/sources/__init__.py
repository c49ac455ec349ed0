"""Where answers come from: a question in, core events out."""
