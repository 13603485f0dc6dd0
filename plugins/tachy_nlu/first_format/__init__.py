"""Folders that `tachy train nlu` wrote in format 1. They must keep their answers, so nothing here may change."""
