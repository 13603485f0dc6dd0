"""The torch code that the features and the recipes share. Nothing here is imported at run time."""
