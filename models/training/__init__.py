"""Recipes that rebuild the shipped models. See README.md in this folder."""
