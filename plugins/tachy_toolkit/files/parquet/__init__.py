"""Parquet. Only the text columns are decoded and written afresh; every other one is copied byte for byte.

Reading a column and writing it again would change some: INT96 dates, decimals, and the layout of lists.
"""
